package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pinch/internal/value"
)

// proxy prefers the chosen one to the configured one, and that to the environment's.
func proxy(opts *value.Dict, chosen string) func(*http.Request) (*url.URL, error) {
	return func(r *http.Request) (*url.URL, error) {
		switch host := opts.Text("proxy_host"); {
		case chosen != "":
			return parseProxy(chosen)
		case slices.Contains(value.Strings(opts.Get("no_proxy")), r.URL.Hostname()):
			return nil, nil
		case host == "" || !value.Truth(opts.Get("proxy_port")):
			return http.ProxyFromEnvironment(r)
		default:
			return configuredProxy(opts, host), nil
		}
	}
}

// parseProxy needs no scheme, as with curl and Git.
func parseProxy(written string) (*url.URL, error) {
	if !strings.Contains(written, "://") {
		written = "http://" + written
	}
	address, err := url.Parse(written)
	if err != nil {
		return nil, fmt.Errorf("the proxy %s is malformed", Redact(written))
	}
	return address, nil
}

func configuredProxy(opts *value.Dict, host string) *url.URL {
	address := &url.URL{Scheme: "http"}
	if scheme, rest, found := strings.Cut(host, "://"); found {
		address.Scheme, host = scheme, rest
	}
	address.Host = net.JoinHostPort(strings.Trim(host, "/[]"), opts.Text("proxy_port"))
	if user := opts.Text("proxy_username"); user != "" {
		address.User = url.UserPassword(user, opts.Text("proxy_password"))
	}
	return address
}

// checkTunnel keeps the status of a proxy that opens no tunnel, of which net/http gives only the words.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
	if answer.StatusCode == http.StatusOK {
		return nil
	}
	return fmt.Errorf("the proxy says %w", &StatusError{answer.StatusCode})
}

// keepLoginAtHome drops credentials from a redirect to another server. net/http
// would send a login to any port or subdomain, even in the clear, and a token anywhere.
func keepLoginAtHome(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= 10 {
		return errors.New("stopped after 10 redirects")
	}
	if earlier[0].Header.Get("Referer") == "" {
		next.Header.Del("Referer") // The query of the last URL may hold a token.
	}
	home := earlier[0].URL
	if !SameServer(home, next.URL) || slices.ContainsFunc(earlier, func(r *http.Request) bool { return !SameServer(home, r.URL) }) {
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool {
			return slices.ContainsFunc([]string{"auth", "cookie", "token", "key", "secret"}, func(word string) bool {
				return strings.Contains(strings.ToLower(name), word)
			})
		})
	}
	return nil
}

// SameServer reports whether what was meant for one URL may go to another: it
// has the same scheme, host and port, or is the usual step from http to https.
func SameServer(from, to *url.URL) bool {
	endpoint := func(address *url.URL) string {
		if address.Port() == "" {
			return map[string]string{"http": "http:80", "https": "https:443"}[address.Scheme]
		}
		return address.Scheme + ":" + address.Port()
	}
	return strings.EqualFold(from.Hostname(), to.Hostname()) &&
		(endpoint(from) == endpoint(to) || endpoint(from) == "http:80" && endpoint(to) == "https:443")
}
