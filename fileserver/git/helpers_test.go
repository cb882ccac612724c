package git

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// site is a repository behind the real git http-backend, over TLS and with a password.
type site struct {
	t          *testing.T
	dir, cache string
	server     *httptest.Server
	requests   atomic.Int64
	// intercept, if set, may answer in Git's place.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request, http.Handler)]

	mu     sync.Mutex
	logged []string
}

const password = "open/sesame"

func newSite(t *testing.T) *site {
	program, err := exec.LookPath("git")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	t.Parallel()
	s := &site{t: t, dir: t.TempDir(), cache: t.TempDir()}
	must(t, os.Mkdir(s.dir+"/repo", 0o755))
	s.git("init", "-q", "-b", "master")
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: io.Discard}
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if user, given, _ := r.BasicAuth(); user != "deploy" || given != password {
			w.WriteHeader(http.StatusUnauthorized)
		} else if intercept := s.intercept.Load(); intercept != nil {
			(*intercept)(w, r, backend)
		} else {
			backend.ServeHTTP(w, r)
		}
	}))
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.server.StartTLS()
	t.Cleanup(s.server.Close)
	must(t, os.WriteFile(s.dir+"/ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw}), 0o644))
	return s
}

func (s *site) gitWith(input string, args ...string) string {
	s.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Tester", "-c", "user.email=tester@example.com"}, args...)...)
	command.Dir, command.Stdin = s.dir+"/repo", strings.NewReader(input)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	output, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (s *site) git(args ...string) string { return s.gitWith("", args...) }

// commit takes pairs of a path and its content, and returns the commit.
func (s *site) commit(files ...string) string {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(s.dir, "repo", files[i])
		must(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(files[i+1], "-> "); isLink {
			must(s.t, os.Symlink(target, path))
		} else {
			must(s.t, os.WriteFile(path, []byte(files[i+1]), 0o644))
		}
	}
	s.git("add", "-A")
	s.git("commit", "-qm", "change")
	return s.git("rev-parse", "HEAD")
}

// run returns the fileserver of a new process. The lines go over the usual options.
func (s *site) run(lines ...string) *fileserver.Server {
	usual := fmt.Sprintf("{gitfs_remotes: ['%s/repo'], gitfs_user: deploy, gitfs_password: %s, gitfs_ca_bundle: %s/ca.pem}", s.server.URL, password, s.dir)
	logger := &diag.Log{}
	logger.AddSink(diag.LevelWarning, func(_ diag.Level, message string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.logged = append(s.logged, message)
	})
	return serve(s.t, logger, s.cache, append([]string{usual}, lines...)...)
}

func serve(t *testing.T, logger *diag.Log, cache string, lines ...string) *fileserver.Server {
	opts := value.NewDict()
	for _, line := range lines {
		more, err := yaml.Load(&diag.Source{Text: line}, nil)
		must(t, err)
		opts.Update(more.(*value.Dict))
	}
	client := &Client{Context: t.Context(), Log: logger, Opts: opts, CacheDir: cache, OnSecret: func(string) {}}
	return fileserver.New(client.States(func(err error) error { return err }))
}

// warnings returns what was logged since it was last called.
func (s *site) warnings() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.logged = nil }()
	return strings.Join(s.logged, "\n")
}

func (s *site) storePath() string {
	found, _ := filepath.Glob(s.cache + "/git/*/objects")
	if len(found) != 1 {
		s.t.Fatalf("the cache holds %v", found)
	}
	return found[0]
}

func read(server *fileserver.Server, env, name string) (string, error) {
	file, err := server.Find(env, name)
	if err != nil {
		return "", err
	}
	data, err := file.ReadAll()
	return string(data), err
}

func wantFile(t *testing.T, server *fileserver.Server, name, want string) {
	t.Helper()
	if got, err := read(server, "base", name); err != nil || got != want {
		t.Fatalf("%s holds %.50q (%v), not %.50q", name, got, err, want)
	}
}

func wantFault(t *testing.T, server *fileserver.Server, want string) {
	t.Helper()
	_, err := read(server, "base", "file")
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
		t.Fatalf("got the error %v, want %q", err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
