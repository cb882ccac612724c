// Package web makes HTTP requests as the configuration says: through its
// proxy, with its certificates, and always with a deadline.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"pinch/internal/value"
)

// Request is one HTTP request.
type Request struct {
	// Method is GET unless set.
	Method, URL string
	Header      http.Header
	Body        string
	// Insecure accepts any certificate.
	Insecure bool
	// CABundle names a file of certificates to trust in place of the system's.
	CABundle string
	// Certificate is the client's: one file with its key, or the two files.
	Certificate []string
	// Proxy, if set, is the URL of the proxy to use in place of the configured one.
	Proxy string
	// Timeout bounds the whole exchange. It is http_request_timeout unless set.
	Timeout time.Duration
	// Redirected, if set, may change each request that a redirect leads to.
	Redirected func(*http.Request)
}

const (
	defaultConnectTimeout = 20 * time.Second
	defaultRequestTimeout = time.Hour
	// defaultStallTimeout is how long a server may send nothing.
	defaultStallTimeout = 2 * time.Minute
)

// IsURL reports whether text is an http or https URL.
func IsURL(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// Redact hides the user name and password in a URL.
func Redact(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if _, err := url.Parse(address); err != nil {
		authority = rest // The password may hold a slash.
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return scheme + "://<redacted>" + rest[at:]
	}
	return address
}

// Do sends a request and follows redirects. Any status is an answer. The
// caller closes the body.
func Do(ctx context.Context, opts *value.Dict, r Request) (*http.Response, error) {
	client, err := NewClient(opts, r, 0)
	if err != nil {
		return nil, err
	}
	return client.Do(ctx, r)
}

// Client makes many requests over a few connections.
type Client struct{ client *http.Client }

// NewClient returns a client with the certificates, proxy and time-out of r,
// which keeps up to idle connections to each server until Close.
func NewClient(opts *value.Dict, r Request, idle int) (*Client, error) {
	secure, err := TLSConfig(opts, r)
	if err != nil {
		return nil, err
	}
	connect := seconds(opts, "http_connect_timeout", defaultConnectTimeout)
	return &Client{&http.Client{
		Timeout: cmp.Or(r.Timeout, seconds(opts, "http_request_timeout", defaultRequestTimeout)),
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			err := followRedirect(next, via)
			if r.Redirected != nil {
				r.Redirected(next)
			}
			return err
		},
		Transport: lenient{&http.Transport{
			Proxy:                  proxy(opts, r.Proxy),
			OnProxyConnectResponse: checkTunnel,
			DialContext:            gradually(dialer(connect, max(r.Timeout, seconds(opts, "http_stall_timeout", defaultStallTimeout)))),
			TLSClientConfig:        secure,
			TLSHandshakeTimeout:    connect,
			DisableKeepAlives:      idle == 0,
			MaxIdleConnsPerHost:    idle,
			// A server that labels a .tar.gz as gzip-encoded must not change its hash.
			DisableCompression: true,
		}},
	}}, nil
}

// Do is the function Do, but takes from r only the method, URL, header and body.
func (c *Client) Do(ctx context.Context, r Request) (*http.Response, error) {
	if !strings.Contains(r.URL, "@") { // A malformed login gets the error below, and no guess at where it ends.
		r.URL = escapeStrayPercents(r.URL)
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), r.URL, strings.NewReader(r.Body))
	if err != nil && strings.Contains(r.URL, "@") { // The cause would quote a part of the password.
		return nil, errors.New("the URL is malformed; in a password, write '/' as %2F, '?' as %3F, '#' as %23 and '%' as %25")
	} else if err != nil {
		return nil, withoutURL(err)
	}
	escapeSpaces(request.URL)
	request.Header.Set("User-Agent", "pinch")
	// A request that names no encoding accepts any.
	request.Header.Set("Accept-Encoding", "identity")
	// In the URL, a login would not outlast a redirect that spells out the same host.
	if login := request.URL.User; login != nil {
		password, _ := login.Password()
		request.SetBasicAuth(login.Username(), password)
		request.URL.User = nil
	}
	for name, values := range r.Header {
		request.Header[name] = values
	}
	request.Host = cmp.Or(r.Header.Get("Host"), request.Host)
	response, err := c.client.Do(request)
	return response, withoutURL(err)
}

// Close ends the idle connections.
func (c *Client) Close() { c.client.CloseIdleConnections() }

// StatusError is an answer that is not a success.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d: %s", e.Code, http.StatusText(e.Code))
}

// MayPass reports whether the server is out of order or busy, and has not refused.
func (e *StatusError) MayPass() bool {
	return e.Code >= http.StatusInternalServerError || e.Code == http.StatusTooManyRequests || e.Code == http.StatusRequestTimeout
}

// withoutURL drops the URL, which may hold a secret, from an error.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func seconds(opts *value.Dict, name string, fallback time.Duration) time.Duration {
	if n, ok := value.AsFloat(opts.Get(name)); ok && n > 0 {
		return time.Duration(n * float64(time.Second))
	}
	return fallback
}

// TLSConfig returns the certificates that a request trusts and shows.
func TLSConfig(opts *value.Dict, r Request) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: r.Insecure} //nolint:gosec // The tree asked for it.
	if bundle := cmp.Or(r.CABundle, opts.Text("ca_bundle")); bundle != "" {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate", bundle)
		}
	}
	if n := len(r.Certificate); n > 0 {
		pair, err := tls.LoadX509KeyPair(r.Certificate[0], r.Certificate[n-1])
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func dialer(connect, stall time.Duration) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		connection, err := (&net.Dialer{Timeout: connect}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{connection, stall}, nil
	}
}

// impatient is a connection that gives up on a silent peer.
type impatient struct {
	net.Conn
	stall time.Duration
}

func (c impatient) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Timeout() {
		err = stalled{failure, c.stall}
	}
	return n, err
}

// stalled is a time-out that names its option.
type stalled struct {
	*net.OpError
	after time.Duration
}

func (s stalled) Error() string {
	return fmt.Sprintf("the server was silent for %v (http_stall_timeout)", s.after)
}

// Write gives the peer its time anew. On a connection that was idle, a read is already waiting.
func (c impatient) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// ReadLimited reads a body that must fit in memory.
func ReadLimited(body io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return "", fmt.Errorf("the answer is longer than %d bytes", limit)
	}
	return string(data), err
}
