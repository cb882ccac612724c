package nixstore

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pinch/internal/system"
	"pinch/internal/value"
)

func TestBadInputLeavesTheStoreAsItWas(t *testing.T) {
	good := folderOf("a", "b")
	serve := func(nar string) func(*cache) { return func(c *cache) { c.add("bad", nar, "") } }
	edit := func(old, with string) func(*cache) { return func(c *cache) { c.edit(narInfoOf("bad"), old, with) } }
	for i, test := range []struct {
		want  string
		spoil func(*cache)
	}{
		{"it is not signed", func(c *cache) { c.signer = ""; c.add("bad", good, "") }},
		{`signed by "other", which is not in`, func(c *cache) { c.signer = "other"; c.add("bad", good, "") }},
		{`its signature by "test" is wrong`, func(c *cache) { c.key = signingKey(2); c.add("bad", good, "") }},
		{`its signature by "test" is wrong`, edit("NarSize: ", "NarSize: 1")},
		{"the archive has the hash", func(c *cache) { c.write("bad.nar", folderOf("a", "c")) }},
		{"the archive has only 100 of", func(c *cache) { c.write("bad.nar", good[:100]) }},
		{"the archive is longer than", func(c *cache) { c.write("bad.nar", folderOf("a", "b", "c")) }},
		{"it does not have the path", func(c *cache) { must(t, os.Remove(filepath.Join(c.dir, narInfoOf("bad")))) }},
		{"no such file", edit("bad.nar", "gone.nar")},
		{"leads out of the cache", edit("bad.nar", "../bad.nar")},
		{"leads out of the cache", edit("bad.nar", "%2e%2e/bad.nar")},
		{"the data is not xz", edit("none", "xz")},
		{`compressed with "br"`, edit("none", "br")},
		{"the narinfo is for", edit("-bad", "-other")},
		{"References is wrong", edit("URL", "References: ../x\nURL")},
		{"the narinfo has the line", edit("StorePath", "<html>\n")},
		{`an entry named ".."`, serve(folderOf(".."))},
		{`an entry named "../x"`, serve(folderOf("../x"))},
		{`the entry "a" twice`, serve(folderOf("a", "a"))},
		{`not sorted: "a" follows "b"`, serve(folderOf("b", "a"))},
		{"data after its end", serve(good + good)},
		{"cut short", serve(good[:len(good)-16])},
		{"the file type", serve(archive("( type fifo )"))},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			c := newCache(t, 0)
			c.add("earlier", good, "")
			c.add("top", good, "middle")
			c.add("middle", good, "bad")
			c.add("bad", good, "")
			s := newSite(t, c.url())
			must(t, s.realise("earlier"))
			before := s.content()
			test.spoil(c)
			err := s.realise("top")
			for _, part := range []string{test.want, pathOf("bad"), c.url()} {
				if err == nil || !strings.Contains(err.Error(), part) {
					t.Errorf("want an error with %q, got %v", part, err)
				}
			}
			if after := s.content(); !slices.Equal(before, after) {
				t.Errorf("the store was %q, and is %q", before, after)
			}
		})
	}
}

func TestCyclesAreRefused(t *testing.T) {
	c := newCache(t, 0)
	c.add("one", folderOf(), "two")
	c.add("two", folderOf(), "one")
	if err := newSite(t, c.url()).realise("one"); err == nil || !strings.Contains(err.Error(), "lead back") {
		t.Error(err)
	}
}

func TestTheBestCacheThatWorksIsUsed(t *testing.T) {
	worst, best, broken := newCache(t, 50), newCache(t, 40), newCache(t, 90)
	for name, c := range map[string]*cache{"worst": worst, "best": best, "broken": broken} {
		c.add("path", folderOf(name), "")
	}
	broken.write("path.nar", folderOf("brokem"))
	s := newSite(t, worst.url(), "file:///absent", "s3://bucket", best.url(), broken.url()+"?priority=1")
	must(t, s.realise("path"))
	if found, _ := filepath.Glob(s.root + pathOf("path") + "/*"); len(found) != 1 || filepath.Base(found[0]) != "best" {
		t.Errorf("got %q", found)
	}
}

func TestHTTPSWithALoginAndACutDownload(t *testing.T) {
	c := newCache(t, 0)
	c.add("once", folderOf("a"), "")
	c.add("always", folderOf("a"), "")
	var cut atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "a #b" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path == "/always.nar" || r.URL.Path == "/once.nar" && !cut.Swap(true) {
			w.Header().Set("Content-Length", "1000")
			_, _ = w.Write([]byte(folderOf("a")[:200]))
		} else {
			http.FileServer(http.Dir(c.dir)).ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	c.write("ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	c.write("netrc", "\ufeff# machine 127.0.0.1\r\nmachine other login x password y\r\nmachine 127.0.0.1\r\n login me\r\n password \"a #b\"\r\n")
	s := newSite(t, server.URL)
	s.settings.Set("ssl-cert-file", value.String(c.dir+"/ca"))
	if err := s.realise("once"); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with no login: %v", err)
	}
	s.settings.Set("netrc-file", value.String(c.dir+"/netrc"))
	must(t, s.realise("once"))
	if err := s.realise("always"); err == nil || !strings.Contains(err.Error(), server.URL+": the download is cut short") {
		t.Errorf("with a cut download: %v", err)
	}
}

func TestManyCreateAndFillOneStoreAtOnce(t *testing.T) {
	c := newCache(t, 0)
	c.add("top", folderOf("a"), "base")
	c.add("base", folderOf("a"), "")
	s := newSite(t, c.url())
	var users sync.WaitGroup
	for range 6 {
		users.Go(func() {
			if err := s.realise("top"); err != nil {
				t.Error(err)
			}
		})
	}
	users.Wait()
	if entries, _ := os.ReadDir(s.root + "/nix/store"); len(entries) != 2 {
		t.Errorf("the store has %v", entries)
	}
}

func TestAnOpenStoreKeepsItsPathsFromTheCollector(t *testing.T) {
	c := newCache(t, 0)
	c.add("top", folderOf("a"), "base")
	c.add("base", folderOf("a"), "")
	s := newSite(t, c.url())
	must(t, s.realise("top"))
	collect := func() int {
		collector := s.open()
		defer collector.Close()
		garbage, err := system.Write(s.host, collector.Collect)
		must(t, err)
		return len(garbage.Paths)
	}
	user := s.open()
	must(t, s.realiseIn(user, "top"))
	if n := collect(); n != 0 {
		t.Errorf("%d paths were taken from their user", n)
	}
	must(t, user.Close())
	if n := collect(); n != 2 {
		t.Errorf("%d paths were collected", n)
	}
}

func TestUnknownColumnsAreRefused(t *testing.T) {
	c := newCache(t, 0)
	c.add("one", folderOf(), "")
	c.add("two", folderOf(), "")
	s := newSite(t, c.url())
	opened := s.open()
	must(t, s.realiseIn(opened, "one"))
	must(t, opened.db.exec("alter table ValidPaths add column future"))
	must(t, opened.Close())
	if err := s.realise("two"); err == nil || !strings.Contains(err.Error(), "a schema that pinch does not know") {
		t.Error(err)
	}
}
