package git

import (
	"encoding/pem"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"pinch/internal/system"
)

// serve offers an empty repository, "app", over https to one user.
func serve(t *testing.T) (address string) {
	program, err := exec.LookPath("git")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	root := t.TempDir()
	if said, err := exec.Command(program, "init", "--bare", root+"/app").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ann" || password != "it's $ecret" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(root+"/ca.pem", authority, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_SSL_CAINFO", root+"/ca.pem")
	t.Setenv("no_proxy", "*")
	t.Setenv("HOME", root)
	return server.URL + "/app"
}

func TestHTTPSCredentialsOpenARemoteAndAreNotStored(t *testing.T) {
	address, target := serve(t), t.TempDir()
	h := system.NewHost(t.Context(), nil)
	clone := func(password string) error {
		repo, err := Repo{}.With(Login{User: "ann", Password: password}, address, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, err = system.Write(h, func(w system.Writer) (string, error) { return repo.Run(w, "clone", address, target) })
		return err
	}
	if err := clone("wrong"); err == nil || !strings.Contains(err.Error(), "Authentication failed") {
		t.Errorf("with a wrong password: %v", err)
	}
	if err := clone("it's $ecret"); err != nil {
		t.Fatal(err)
	}
	if config, err := os.ReadFile(target + "/.git/config"); err != nil || !strings.Contains(string(config), address) || strings.Contains(string(config), "ecret") {
		t.Errorf("%v; the clone's configuration is:\n%s", err, config)
	}
}
