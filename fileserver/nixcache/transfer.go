package nixcache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"pinch/fileserver/web"
	"pinch/internal/system"
	"pinch/internal/system/nixconf"
	"pinch/internal/value"
)

// Transfers reads http, https and file URLs as Nix's settings say.
type Transfers struct {
	client   *web.Client
	logins   netrc
	attempts int
}

// NewTransfers returns transfers that keep their connections until Close.
func NewTransfers(h *system.Host, opts *value.Dict, settings nixconf.Settings) (*Transfers, error) {
	logins, err := readNetrc(h, settings["netrc-file"])
	if err != nil {
		return nil, err
	}
	client, err := web.NewClient(opts, web.Request{CABundle: settings["ssl-cert-file"], Redirected: logins.signIn}, connections(settings))
	if err != nil && settings["ssl-cert-file"] != "" {
		err = fmt.Errorf("in ssl-cert-file: %w", err)
	}
	return &Transfers{client, logins, settings.Int("download-attempts")}, err
}

func connections(settings nixconf.Settings) int {
	if n := settings.Int("http-connections"); n > 0 {
		return n
	}
	return 100 // For Nix, 0 means no limit.
}

// Close ends the connections.
func (t *Transfers) Close() { t.client.Close() }

const longestText = 4 << 20

// Text returns a small file.
func (t *Transfers) Text(ctx context.Context, address *url.URL) (text string, err error) {
	err = t.read(ctx, address, func(body io.Reader, encoding string) error {
		plain, err := decompress(body, encoding, longestText)
		if err != nil {
			return err
		}
		defer plain.Close()
		text, err = web.ReadLimited(plain, longestText)
		return err
	})
	return text, err
}

const firstPause = 250 * time.Millisecond

// read calls use with a file, and again from its start after a fault that may pass.
func (t *Transfers) read(ctx context.Context, address *url.URL, use func(body io.Reader, encoding string) error) error {
	if address.Scheme == "file" {
		file, err := os.Open(address.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		return use(&watched{Reader: file, ctx: ctx}, "")
	}
	for attempt := 1; ; attempt++ {
		passing, err := t.request(ctx, address, use)
		if err == nil || !passing || attempt >= t.attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(firstPause << min(attempt-1, 6)):
		}
	}
}

func (t *Transfers) request(ctx context.Context, address *url.URL, use func(io.Reader, string) error) (passing bool, err error) {
	response, err := t.client.Do(ctx, web.Request{URL: t.logins.addTo(*address).String()})
	if err != nil {
		_, broken := errors.AsType[net.Error](err)
		proxy, said := errors.AsType[*web.StatusError](err)
		return broken || said && proxy.MayPass() || errors.Is(err, io.EOF), err
	}
	defer response.Body.Close()
	if status := (&web.StatusError{Code: response.StatusCode}); status.Code != http.StatusOK {
		_, _ = io.CopyN(io.Discard, response.Body, 4096) // So the connection can be used again.
		return status.MayPass(), status
	}
	body := &watched{Reader: response.Body, ctx: ctx}
	if err = use(body, response.Header.Get("Content-Encoding")); err != nil && body.fault != nil {
		return true, fmt.Errorf("the download broke off: %w", body.fault)
	}
	return false, err
}

// watched is a reader that an interrupt ends, and that remembers its own fault.
type watched struct {
	io.Reader
	ctx   context.Context
	fault error
}

func (w *watched) Read(p []byte) (int, error) {
	if err := context.Cause(w.ctx); err != nil {
		return 0, err
	}
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.fault = err
	}
	return n, err
}

// ParseAddress reads an http, https or file URL.
func ParseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || !web.IsURL(text) && !strings.HasPrefix(text, "file:///") {
		return nil, errors.New("pinch reads only addresses that start with https://, http:// or file:///")
	}
	return address, nil
}
