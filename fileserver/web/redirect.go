package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func followRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > 10 { // The first request is no redirect.
		return errors.New("stopped after 10 redirects")
	}
	escapeSpaces(next.URL)
	keepLoginAtHome(next, earlier)
	return keepMethod(next, earlier[len(earlier)-1])
}

// escapeSpaces mends a query that net/http would send as it is, in a line that no server reads.
func escapeSpaces(address *url.URL) {
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
}

// lenient mends a Location that other clients follow, and net/http would refuse.
type lenient struct{ *http.Transport }

func (l lenient) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	location := response.Header.Get("Location")
	if _, malformed := url.Parse(location); malformed != nil && response.StatusCode/100 == 3 {
		response.Header.Set("Location", escapeStrayPercents(location))
	}
	return response, nil
}

// escapeStrayPercents escapes each % that starts no escape. It spares the query, which is sent as it is.
func escapeStrayPercents(address string) string {
	var mended strings.Builder
	var inQuery, inFragment bool
	for i := range len(address) {
		mended.WriteByte(address[i])
		inFragment = inFragment || address[i] == '#'
		if inQuery = !inFragment && (inQuery || address[i] == '?'); address[i] != '%' || inQuery {
			continue
		}
		if _, err := url.PathUnescape(address[i:min(i+3, len(address))]); err != nil {
			mended.WriteString("25")
		}
	}
	return mended.String()
}

// keepMethod repeats a PUT or a DELETE at its new place. net/http would send a
// GET, whose success says that a change was made which never was.
func keepMethod(next, last *http.Request) (err error) {
	code := next.Response.StatusCode
	if code == http.StatusSeeOther || last.Method == http.MethodPost && code <= http.StatusFound || last.GetBody == nil {
		return nil
	}
	next.Method, next.GetBody, next.ContentLength = last.Method, last.GetBody, last.ContentLength
	for _, name := range []string{"Content-Type", "Content-Encoding"} {
		next.Header[name] = last.Header[name]
	}
	next.Body, err = last.GetBody()
	return err
}

// keepLoginAtHome drops credentials from a redirect to another server. net/http
// would send a login to any port or subdomain, even in the clear, and a token anywhere.
func keepLoginAtHome(next *http.Request, earlier []*http.Request) {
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
