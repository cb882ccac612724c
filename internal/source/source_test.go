package source

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pinch/fileserver"
	"pinch/internal/config"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/render"
)

const helloMD5 = "5d41402abc4b2a76b9719d911017c592"

func newContext(t *testing.T) *minion.Context {
	t.Helper()
	m := &minion.Minion{Renderer: render.New(), Config: &config.Config{Opts: value.NewDict(), CacheDir: filepath.Join(t.TempDir(), "cache")}}
	return m.NewContext(system.NewHost(t.Context(), nil), fileserver.New())
}

func serve(t *testing.T) (address string, downloads *atomic.Int32) {
	t.Helper()
	downloads = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/hello":
			if w.Header().Set("Etag", `"1"`); r.Header.Get("If-None-Match") == `"1"` {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			downloads.Add(1)
			fmt.Fprint(w, "hello")
		case "/moved":
			http.Redirect(w, r, "/hello", http.StatusFound)
		case "/SUMS":
			fmt.Fprintf(w, "%s  not-hello\r\n%s *dist/hello\r\n", strings.Repeat("0", 32), helloMD5)
		case "/cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "hel")
		case "/cut-chunks":
			fmt.Fprint(w, "hel")
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		case "/later":
			w.WriteHeader(http.StatusAccepted)
		case "/signed":
			if r.Method != http.MethodGet {
				w.WriteHeader(http.StatusForbidden)
			}
		case "/silent":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, downloads
}

func wantHello(t *testing.T, c *minion.Context, spec Spec) {
	t.Helper()
	f, err := Get(c, spec)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := f.Content.ReadAll(); text != "hello" {
		t.Fatalf("got %q (%v)", text, err)
	}
}

func TestCachedCopyIsCheckedLikeANewOne(t *testing.T) {
	c := newContext(t)
	address, downloads := serve(t)
	spec := Spec{URL: address + "/hello", Hash: address + "/SUMS"}
	wantHello(t, c, spec)
	wantHello(t, c, spec)
	if err := os.WriteFile(CachePath(c, spec.URL), []byte("spoilt"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantHello(t, c, spec)
	if n := downloads.Load(); n != 2 {
		t.Errorf("%d downloads, want 2", n)
	}
	if info, err := os.Stat(c.Config.CacheDir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the cache is not private: %v, %v", info, err)
	}
}

func TestEtagSavesADownload(t *testing.T) {
	c := newContext(t)
	address, downloads := serve(t)
	for range 2 {
		wantHello(t, c, Spec{URL: address + "/moved", UseEtag: true, NeedHash: true})
	}
	if n := downloads.Load(); n != 1 {
		t.Errorf("%d downloads, want 1", n)
	}
}

func TestBadDownloadLeavesNothing(t *testing.T) {
	c := newContext(t)
	c.Config.Opts.Set("http_stall_timeout", value.Float(0.5))
	address, _ := serve(t)
	address = strings.Replace(address, "://", "://me:secret@", 1)
	for want, spec := range map[string]Spec{
		"does not match":                        {URL: address + "/hello", Hash: strings.Repeat("1", 64)},
		"unexpected EOF":                        {URL: address + "/cut", SkipVerify: true},
		"EOF":                                   {URL: address + "/cut-chunks", SkipVerify: true},
		"HTTP 202":                              {URL: address + "/later", SkipVerify: true},
		"HTTP 404":                              {URL: address + "/absent", SkipVerify: true},
		"silent for 500ms (http_stall_timeout)": {URL: address + "/silent", SkipVerify: true},
		"set source_hash":                       {URL: address + "/hello", NeedHash: true},
		"length of md5":                         {URL: address + "/hello", Hash: "sha256=" + helloMD5},
	} {
		if _, err := Get(c, spec); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
	_ = filepath.WalkDir(c.Config.CacheDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s was left", path)
		}
		return err
	})
}

func TestConfiguredProxy(t *testing.T) {
	c := newContext(t)
	origin := httptest.NewServer(http.NotFoundHandler())
	defer origin.Close()
	address, _ := serve(t)
	proxy, _ := url.Parse(address)
	c.Config.Opts.Set("proxy_host", value.String(proxy.Hostname())).Set("proxy_port", value.String(proxy.Port()))
	wantHello(t, c, Spec{URL: origin.URL + "/hello", Hash: helloMD5})
}

func TestChooseTakesTheFirstThatExists(t *testing.T) {
	c := newContext(t)
	address, _ := serve(t)
	list := value.StringList("salt://absent", filepath.Join(t.TempDir(), "absent"), address+"/absent")
	if _, err := Choose(c, list, Spec{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	list.Append(value.NewDict().Set(address+"/hello", value.String(helloMD5)))
	if spec, err := Choose(c, list, Spec{}); spec.URL != address+"/hello" || spec.Hash != helloMD5 {
		t.Errorf("got %+v (%v)", spec, err)
	}
}

func TestChooseFindsAURLThatRefusesHEAD(t *testing.T) {
	address, _ := serve(t)
	if spec, err := Choose(newContext(t), value.StringList(address+"/signed", address+"/hello"), Spec{}); spec.URL != address+"/signed" {
		t.Errorf("it chose %s, %v", spec.URL, err)
	}
}

func TestCachePathStaysInTheCache(t *testing.T) {
	c := newContext(t)
	for _, address := range []string{"http://../../../x", "http://h/../../../../../x", "salt://../../x?saltenv=../../.."} {
		if path := CachePath(c, address); !strings.HasPrefix(path, c.Config.CacheDir+"/") {
			t.Errorf("%s is kept at %s", address, path)
		}
	}
}
