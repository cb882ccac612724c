package web

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pinch/internal/value"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func fetch(t *testing.T, opts *value.Dict, r Request) string {
	t.Helper()
	response, err := Do(t.Context(), opts, r)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestRedirectTakesCredentialsToNoOtherServer(t *testing.T) {
	answer := func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, password, _ := r.BasicAuth()
		fmt.Fprint(w, []string{password, r.Header.Get("Private-Token"), r.Referer(), r.Header.Get("Accept")})
	}
	home, other := serve(t, answer), serve(t, answer)
	for to, want := range map[string]string{
		"/": "[sesame token  text]", home: "[sesame token  text]", other: "[   text]", other + "?to=" + home: "[   text]",
	} {
		address := strings.Replace(home, "//", "//me:sesame@", 1) + "?signature=1&to=" + url.QueryEscape(to)
		if got := fetch(t, nil, Request{URL: address, Header: http.Header{"Private-Token": {"token"}, "Accept": {"text"}}}); got != want {
			t.Errorf("after a redirect to %s the server got %s, want %s", to, got, want)
		}
	}
}

func TestRedirectLoopEnds(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) })
	if got := fetch(t, nil, Request{URL: address}); got != "stopped after 10 redirects" {
		t.Error(got)
	}
}

func TestTenRedirectsAreFollowed(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if rest, ok := strings.CutSuffix(r.URL.Path, "x"); ok {
			http.Redirect(w, r, rest, http.StatusFound)
		}
		fmt.Fprint(w, "arrived")
	})
	for count, want := range map[int]string{10: "arrived", 11: "stopped after 10 redirects"} {
		if got := fetch(t, nil, Request{URL: address + "/" + strings.Repeat("x", count)}); got != want {
			t.Errorf("%d redirects give %s", count, got)
		}
	}
}

func TestStrayPercent(t *testing.T) {
	for location, want := range map[string]string{"/100%.txt": "/100%25.txt", "/a%20b%?c=5%#6%": "/a%20b%25?c=5%", "/%4": "/%254"} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/" {
				w.Header().Set("Location", location)
				w.WriteHeader(http.StatusFound)
			}
			fmt.Fprint(w, r.RequestURI)
		})
		for _, path := range []string{"/", location} {
			if got := fetch(t, nil, Request{URL: address + path}); got != want {
				t.Errorf("by way of %s, %s arrives as %s, want %s", path, location, got, want)
			}
		}
	}
}

func TestSameServer(t *testing.T) {
	for pair, want := range map[string]bool{
		"http://a https://A": true, "https://a https://a:443/b": true,
		"https://a http://a": false, "https://a https://b.a": false, "https://a https://a:444": false, "http://a:81 https://a": false,
	} {
		from, _ := url.Parse(strings.Fields(pair)[0])
		to, _ := url.Parse(strings.Fields(pair)[1])
		if SameServer(from, to) != want {
			t.Errorf("%s: want %t", pair, want)
		}
	}
}

func TestProxies(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "direct") })
	proxy, _ := url.Parse(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusProxyAuthRequired)
		}
		fmt.Fprint(w, "proxied")
	}))
	opts := value.NewDict().Set("proxy_host", value.String("http://"+proxy.Hostname()+"/")).Set("proxy_port", value.String(proxy.Port()))
	for _, c := range [][2]string{
		{fetch(t, opts, Request{URL: origin}), "proxied"},
		{fetch(t, nil, Request{URL: origin, Proxy: proxy.Host}), "proxied"},
		{fetch(t, opts.Clone().Set("no_proxy", value.StringList(proxy.Hostname())), Request{URL: origin}), "direct"},
		{fetch(t, opts, Request{URL: strings.Replace(origin, "http", "https", 1)}), "the proxy says HTTP 407: Proxy Authentication Required"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestDownloadKeepsItsEncoding(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, r.Header.Get("Accept-Encoding"))
		_ = packer.Close()
	})
	if got := fetch(t, nil, Request{URL: address}); !strings.HasPrefix(got, "\x1f\x8b") {
		t.Errorf("a download gives %q", got)
	}
}

func TestMalformedURLShowsNoPassword(t *testing.T) {
	const address = "https://me:open/sesame@example.invalid/file"
	if said := Redact(address) + fetch(t, nil, Request{URL: address}); strings.Contains(said, "open") || strings.Contains(said, "sesame") {
		t.Error(said)
	}
}

func TestRedirectKeepsAMethodThatWrites(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		first, rest, _ := strings.Cut(r.URL.Path[1:], "/")
		if code, err := strconv.Atoi(first); err == nil {
			w.Header().Set("Location", "/"+rest+"?q=a b")
			w.WriteHeader(code)
			return
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, []string{r.Method, string(body), r.Header.Get("Content-Type"), r.FormValue("q")})
	})
	for asked, want := range map[string]string{
		"PUT /301/": "[PUT data text a b]", "DELETE /302/307/301/": "[DELETE data text a b]", "POST /308/": "[POST data text a b]",
		"POST /302/307/": "[GET   a b]", "PUT /303/301/": "[GET   a b]", "PUT /?q=c d": "[PUT data text c d]",
	} {
		method, path, _ := strings.Cut(asked, " ")
		if got := fetch(t, nil, Request{Method: method, URL: address + path, Body: "data", Header: http.Header{"Content-Type": {"text"}}}); got != want {
			t.Errorf("%s arrives as %s, want %s", asked, got, want)
		}
	}
}

func TestProxyOfTheEnvironment(t *testing.T) {
	to := &url.URL{Scheme: "https", Host: "files.example.test"}
	for settings, want := range map[string]string{
		"https_proxy=small:1 HTTPS_PROXY=large:1":    "http://small:1 <nil>",
		"HTTPS_PROXY=large:1 all_proxy=any:1":        "http://large:1 <nil>",
		"ALL_PROXY=socks5://any:1":                   "socks5://any:1 <nil>",
		"https_proxy=small:1 NO_PROXY=.example.test": "<nil> <nil>",
		"https_proxy=http://me:100%@small:1":         "<nil> the proxy http://<redacted>@small:1 is malformed",
	} {
		for _, name := range []string{"https_proxy", "all_proxy", "no_proxy"} {
			t.Setenv(name, "")
			t.Setenv(strings.ToUpper(name), "")
		}
		for setting := range strings.FieldsSeq(settings) {
			name, text, _ := strings.Cut(setting, "=")
			t.Setenv(name, text)
		}
		if chosen, err := proxy(nil, "")(&http.Request{URL: to}); fmt.Sprint(chosen, err) != want {
			t.Errorf("%s gives %v %v, want %s", settings, chosen, err, want)
		}
	}
}
