package web

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"pinch/internal/system"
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

func TestOnlyAQueryUndoesAnEncoding(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, r.Header.Get("Accept-Encoding"))
		_ = packer.Close()
	})
	if got := fetch(t, nil, Request{URL: address}); !strings.HasPrefix(got, "\x1f\x8b") {
		t.Errorf("a download gives %q", got)
	}
	answer, err := (&Query{DecodeBody: true}).Ask(system.NewHost(t.Context(), nil), value.NewDict(), address, false)
	if answer.Text("body") != "identity" {
		t.Errorf("a query gives %s, %v", value.Repr(answer), err)
	}
}

func TestMalformedURLShowsNoPassword(t *testing.T) {
	const address = "https://me:open/sesame@example.invalid/file"
	if said := Redact(address) + fetch(t, nil, Request{URL: address}); strings.Contains(said, "open") || strings.Contains(said, "sesame") {
		t.Error(said)
	}
}
