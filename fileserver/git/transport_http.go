package git

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/value"
)

type httpTransport struct {
	ctx    context.Context
	opts   *value.Dict
	access *access
	// base and login change if the server redirects.
	base, login string
}

func newHTTPTransport(ctx context.Context, opts *value.Dict, at *address, a *access) (*httpTransport, error) {
	seconds := value.Float(a.timeout.Seconds())
	t := &httpTransport{ctx: ctx, access: a, base: at.shown}
	t.opts = opts.Clone().Set("http_connect_timeout", seconds).Set("http_stall_timeout", seconds)
	user, password := at.user, at.password
	if a.password != "" && password == "" {
		if at.scheme == "http" && !a.insecureAuth {
			return nil, errors.New("a password would cross the network in the clear; use https, or set insecure_auth")
		}
		user, password = cmp.Or(user, a.user), a.password
	}
	if user+password != "" {
		t.login = "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	}
	return t, nil
}

func (t *httpTransport) send(r web.Request) (*http.Response, error) {
	r.Insecure, r.CABundle, r.Proxy = !t.access.verifyTLS, cmp.Or(t.access.caBundle, os.Getenv("GIT_SSL_CAINFO")), t.access.proxy
	// Some servers speak the protocol only to a client that calls itself Git.
	r.Header.Set("User-Agent", "git/pinch")
	if t.login != "" {
		r.Header.Set("Authorization", t.login)
	}
	response, err := web.Do(t.ctx, t.opts, r)
	if err != nil {
		return nil, t.classify(err)
	}
	code := response.StatusCode
	if code == http.StatusOK {
		return response, nil
	}
	_ = response.Body.Close()
	err = &web.StatusError{Code: code}
	switch {
	case code == http.StatusUnauthorized && t.login == "":
		return nil, fmt.Errorf("%w; it needs a user and a password", err)
	case code == http.StatusUnauthorized:
		return nil, fmt.Errorf("%w; it refused the user and the password", err)
	}
	return nil, t.classify(err)
}

func (t *httpTransport) classify(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; ca_bundle names a private authority's certificate", err)
	}
	if status, ok := errors.AsType[*web.StatusError](err); ok && status.MayPass() {
		return unreachableError{err}
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return silence(t.access.timeout)
	}
	// A TLS alert, such as one that demands a certificate, is a refusal although it comes as a "remote error".
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op != "remote error" || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return unreachableError{err}
	}
	return err
}

func (t *httpTransport) greet(read func(io.Reader) error) error {
	const suffix = "/info/refs?service=git-upload-pack"
	response, err := t.send(web.Request{URL: t.base + suffix, Header: http.Header{}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		return errors.New("the server does not speak Git's smart HTTP protocol there")
	}
	final := *response.Request.URL
	if first, _ := url.Parse(t.base); !web.SameServer(first, &final) {
		t.login = ""
	}
	final.User = nil
	base, ok := strings.CutSuffix(final.String(), suffix)
	if t.base = base; !ok {
		return errors.New("the server redirects to a URL that names no repository")
	}
	return t.classify(read(response.Body))
}

func (t *httpTransport) ask(request []byte) (io.ReadCloser, error) {
	header := http.Header{"Content-Type": {"application/x-git-upload-pack-request"}, "Accept": {"application/x-git-upload-pack-result"}}
	response, err := t.send(web.Request{Method: http.MethodPost, URL: t.base + "/git-upload-pack", Header: header, Body: string(request)})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
