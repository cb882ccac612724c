package web

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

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
			return environmentProxy(r.URL)
		default:
			return configuredProxy(opts, host), nil
		}
	}
}

// environmentProxy reads the variables as curl and Git do. net/http would prefer
// the capitals, know no all_proxy, go around a proxy that is malformed, and read
// them only once, though a state may set them.
func environmentProxy(to *url.URL) (*url.URL, error) {
	variable := func(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))) }
	written := cmp.Or(variable(to.Scheme+"_proxy"), variable("all_proxy"))
	if written == "" {
		return nil, nil
	}
	exemptions := httpproxy.Config{HTTPProxy: "proxy", HTTPSProxy: "proxy", NoProxy: variable("no_proxy")}
	if needed, err := exemptions.ProxyFunc()(to); needed == nil {
		return nil, err
	}
	return parseProxy(written)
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
