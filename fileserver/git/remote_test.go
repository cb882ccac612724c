package git

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestHTTPSNeedsItsPasswordAndAuthority(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	withLogin := func(secret string) string {
		return "gitfs_remotes: ['" + strings.Replace(s.server.URL, "//", "//deploy:"+url.QueryEscape(secret)+"@", 1) + "/repo']"
	}
	wantFile(t, s.run("gitfs_password: ''", withLogin(password)), "file", "one")
	wantFile(t, s.run("gitfs_ca_bundle: ''", "gitfs_ssl_verify: False"), "file", "one")
	// The cache is warm now, and must not hide a refusal.
	wantFault(t, s.run(withLogin("wrong-sesame")), "it refused the user and the password")
	wantFault(t, s.run("gitfs_password: ''"), "it needs a user and a password")
	wantFault(t, s.run("gitfs_ca_bundle: ''"), "certificate signed by unknown authority")
	wantFault(t, s.run("gitfs_remotes: ['"+s.server.URL+"/other']"), "HTTP 404")
	wantFault(t, s.run("gitfs_remotes: ['"+strings.Replace(s.server.URL, "https", "http", 1)+"/repo']"), "in the clear")
	if stored, _ := exec.Command("grep", "-r", "sesame", s.cache).Output(); len(stored) > 0 {
		t.Errorf("the cache holds the password: %s", stored)
	}
}

func TestSignedTagOverHTTPS(t *testing.T) {
	s := newSite(t)
	if _, err := exec.LookPath("ssh-keygen"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	must(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "releases", "-f", s.dir+"/key").Run())
	s.commit("file", "one")
	s.git("-c", "gpg.format=ssh", "tag", "-u", s.dir+"/key", "-m", "one", "v1")
	trusting := "gitfs_trusted_keys: [" + s.dir + "/key.pub]"
	if roots, err := s.run(trusting, "gitfs_base: v1").Open("base"); err != nil || !strings.HasPrefix(roots[0].Revision.Signer, "releases (SHA256:") {
		t.Fatal(roots, err)
	}
	wantFault(t, s.run(trusting), "the commit is not signed")
}

func TestRedirectKeepsThePasswordAtHome(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the password was sent on in the clear")
		}
	}))
	defer elsewhere.Close()
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if rest, ok := strings.CutPrefix(r.RequestURI, "/old"); ok {
			http.Redirect(w, r, "/repo"+rest, http.StatusMovedPermanently)
		} else if strings.HasPrefix(r.RequestURI, "/away") {
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		} else {
			git.ServeHTTP(w, r)
		}
	}))
	wantFile(t, s.run("gitfs_remotes: ['"+s.server.URL+"/old']"), "file", "one")
	wantFault(t, s.run("gitfs_remotes: ['"+s.server.URL+"/away']"), "does not speak Git's smart HTTP")
}

func TestOnlyTheNeededCommitIsFetched(t *testing.T) {
	s := newSite(t)
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	s.commit("file", "old", "history", string(noise))
	s.git("branch", "other")
	s.git("rm", "-q", "history")
	s.commit("file", "new")
	sent := make(chan int, 9)
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		sent <- answer.Body.Len()
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		_, _ = answer.Body.WriteTo(w)
	}))
	wantFile(t, s.run(), "file", "new")
	if size := <-sent + <-sent; size > 10<<10 {
		t.Errorf("the server sent %d bytes", size)
	}
	if wantFile(t, s.run(), "file", "new"); s.requests.Load() != 3 {
		t.Errorf("two runs made %d requests; the second only has to ask where the branch is", s.requests.Load())
	}
}

func TestAllEnvironmentsComeInOneFetch(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"v1", "v2", "team/v3"} {
		s.commit("file", name)
		s.git("tag", "-a", "-m", name, name)
	}
	server := s.run()
	envs := server.Envs()
	if !slices.Equal(envs, []string{"base", "team/v3", "v1", "v2"}) {
		t.Fatal(envs)
	}
	for _, env := range envs[1:] {
		if got, err := read(server, env, "file"); got != env {
			t.Error(env, got, err)
		}
	}
	if s.requests.Load() != 2 {
		t.Errorf("it made %d requests", s.requests.Load())
	}
}

func TestCommitThatNoRefNames(t *testing.T) {
	for _, allowed := range []string{"false", "true"} {
		t.Run(allowed, func(t *testing.T) {
			s := newSite(t)
			s.git("config", "uploadpack.allowReachableSHA1InWant", allowed)
			first, second := s.commit("file", "one"), s.commit("file", "two")
			s.commit("file", "three")
			wantFile(t, s.run("gitfs_base: '"+first+"'"), "file", "one")
			wantFile(t, s.run("gitfs_base: '"+second[:9]+"'"), "file", "two")
			wantFault(t, s.run("gitfs_base: "+strings.Repeat("ab", 20)), "it has no branch, tag or commit")
			// A branch must not pass for a commit.
			s.git("update-ref", "refs/heads/"+second, "HEAD")
			wantFile(t, s.run("gitfs_base: '"+second+"'"), "file", "two")
		})
	}
}

func TestPinnedRunTouchesNoNetwork(t *testing.T) {
	s := newSite(t)
	pin := "gitfs_pin: '" + s.commit("file", "one") + "'"
	wantFile(t, s.run(pin), "file", "one")
	s.commit("file", "two")
	wantFile(t, s.run(), "file", "two")
	s.requests.Store(0)
	server := s.run(pin)
	wantFile(t, server, "file", "one")
	if envs := server.Envs(); len(envs) != 1 || len(server.Roots("dev")) != 0 || s.requests.Load() != 0 {
		t.Errorf("it has the environments %v, and made %d requests", envs, s.requests.Load())
	}
	must(t, os.RemoveAll(s.cache))
	wantFault(t, s.run(pin), "but it is pinned to")
}

func TestCacheStandsInForAServerThatIsDown(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	s.git("branch", "dev")
	wantFile(t, s.run(), "file", "one")
	s.intercept.Store(new(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) }))
	for _, cause := range []string{"HTTP 502", "connection refused"} {
		wantFile(t, s.run(), "file", "one")
		if warned := s.warnings(); !strings.Contains(warned, cause) || !strings.Contains(warned, "from the cache") {
			t.Error(warned)
		}
		wantFault(t, s.run("gitfs_base: dev"), "the cache does not hold 'dev'")
		s.server.Close()
		awaitRefusal(t, s.server.Listener.Addr().String())
	}
}

// awaitRefusal is needed because a child of a parallel test holds a closed listener between its fork and its exec.
func awaitRefusal(t *testing.T, address string) {
	t.Helper()
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if errors.Is(err, syscall.ECONNREFUSED) {
			return
		} else if err == nil {
			_ = conn.Close()
		}
	}
	t.Fatalf("%s still takes connections", address)
}

func TestTLSRefusalIsNoOutage(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	wantFile(t, s.run(), "file", "one")
	// In TLS 1.3 the refusal races with the request, and may arrive as a reset.
	s.server.TLS.ClientAuth, s.server.TLS.MaxVersion = tls.RequireAnyClientCert, tls.VersionTLS12
	wantFault(t, s.run(), "remote error: tls")
}

func TestProxyThatIsDownIsAnOutage(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	wantFile(t, s.run(), "file", "one")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer proxy.Close()
	if wantFile(t, s.run("gitfs_proxy: "+proxy.URL), "file", "one"); !strings.Contains(s.warnings(), "the proxy says HTTP 503") {
		t.Error("it did not warn")
	}
}

func TestFolderThatGitMaintenancePacked(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	s.git("maintenance", "run", "--task=loose-objects")
	s.git("prune-packed")
	wantFile(t, s.run("gitfs_remotes: ['"+s.dir+"/repo']"), "file", "one")
}

func TestSilentServerHitsADeadline(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	listener, err := net.Listen("tcp", "127.0.0.1:0") // The kernel accepts, and nobody answers.
	must(t, err)
	defer listener.Close()
	for scheme, want := range map[string]string{"https": "sent nothing for 100ms", "git": "sent nothing for 100ms", "ssh": "did not answer within 100ms"} {
		wantFault(t, s.run("gitfs_timeout: 0.1", "gitfs_known_hosts: /dev/null", "gitfs_remotes: ['"+scheme+"://"+listener.Addr().String()+"/repo']"), want)
	}
}

func TestCutFetchLeavesTheCacheAsItWas(t *testing.T) {
	s := newSite(t)
	pin := "gitfs_pin: '" + s.commit("file", "one") + "'"
	wantFile(t, s.run(), "file", "one")
	s.commit("file", "two")
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if r.Method == http.MethodGet {
			git.ServeHTTP(w, r)
			return
		}
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()-40])
	}))
	wantFault(t, s.run(), "cannot fetch 'master'")
	wantFile(t, s.run(pin), "file", "one")
	s.intercept.Store(nil)
	wantFile(t, s.run(), "file", "two")
}

func TestSymlinksStayInTheRepository(t *testing.T) {
	s := newSite(t)
	big := strings.Repeat("0123456789", mostInMemory/9)
	s.commit("a/file", "one", "a/big", big, "a/up", "-> ..", "a/again", "-> ../a", "near", "-> a/again/file", "loop", "-> loop",
		"absolute", "-> "+s.dir+"/ca.pem", "outside", "-> ../ca.pem")
	server := s.run()
	wantFile(t, server, "near", "one")
	wantFile(t, server, "a/up/a/big", big)
	for _, name := range []string{"loop", "absolute", "outside", "a/up/outside", "a/file/x"} {
		if _, err := server.Find("base", name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if entries, err := server.List("base", ".", true); err != nil || len(entries) != 9 {
		t.Errorf("the listing has %d entries: %v", len(entries), err)
	}
}

func TestNamesThatLeaveAFolderAreRefused(t *testing.T) {
	s := newSite(t)
	blob := plumbing.NewHash(s.gitWith("x", "hash-object", "-w", "--stdin"))
	entry := func(name string) string { return "100644 " + name + "\x00" + string(blob[:]) }
	for tree, want := range map[string]string{entry(".."): "forbidden name", entry("a/../../b"): "forbidden name", entry("file") + entry("file"): "twice"} {
		id := s.gitWith(tree, "hash-object", "-w", "--literally", "-t", "tree", "--stdin")
		s.git("update-ref", "refs/heads/master", s.git("commit-tree", "-m", "odd", id))
		wantFault(t, s.run("gitfs_remotes: ["+s.dir+"/repo]"), want)
	}
}

func TestAddressesShowNoCredentials(t *testing.T) {
	for written, want := range map[string]string{
		"https://me:sesame@git.example/a/b.git/":  "https://git.example/a/b.git",
		"https://sesame@git.example/a":            "https://git.example/a",
		"https://me:se@sesame@git.example:8443/a": "https://git.example:8443/a",
		"ssh://git:sesame@git.example:22/~me/a":   "ssh://git@git.example:22/~me/a",
		"git@git.example:a/b.git":                 "git@git.example:a/b.git",
		"file:///srv/my%20repo":                   "/srv/my repo",
		"https://me:1/sesame@git.example/a":       "",
		"https://me:sesame#1@git.example/a":       "",
		"https://git.example/a?token=sesame":      "",
		"me:sesame@git.example/a":                 "",
		"ftp://me:sesame@git.example/a":           "",
	} {
		at, err := parseAddress(written)
		if want == "" && (err == nil || strings.Contains(err.Error(), "sesame")) || want != "" && (err != nil || at.shown != want) {
			t.Errorf("%s gives %v, %v", written, at, err)
		}
	}
}

func TestListOfRefsThatIsCutIsAnOutage(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	wantFile(t, s.run(), "file", "one")
	for _, lost := range []int{2, 4, 10} { // In a length, between two lines, and in a line.
		s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
			answer := httptest.NewRecorder()
			git.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()-lost])
		}))
		wantFile(t, s.run(), "file", "one")
		if warned := s.warnings(); !strings.Contains(warned, "hung up") {
			t.Error(lost, warned)
		}
	}
}

func TestServerThatDemandsMultiACK(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodPost && !bytes.Contains(body, []byte("multi_ack")) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		git.ServeHTTP(w, r)
	}))
	wantFile(t, s.run(), "file", "one")
}

func TestRedirectThatNamesNoRepository(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if r.URL.Query().Has("ticket") {
			git.ServeHTTP(w, r)
		} else {
			http.Redirect(w, r, r.URL.String()+"&ticket=1", http.StatusFound)
		}
	}))
	wantFault(t, s.run(), "names no repository")
}

func TestDaemonHearsItsPort(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	at, err := parseAddress("git://" + listener.Addr().String() + "/repo")
	must(t, err)
	s, err := (&streamTransport{t.Context(), at, &access{timeout: time.Minute}}).connect()
	must(t, err)
	must(t, s.Close())
	connection, err := listener.Accept()
	must(t, err)
	defer connection.Close()
	if heard, _ := io.ReadAll(connection); !bytes.HasSuffix(heard, []byte("host="+listener.Addr().String()+"\x00")) {
		t.Errorf("%q", heard)
	}
}
