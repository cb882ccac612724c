package nixcache

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/nixconf"
	"pinch/internal/value"
)

func TestLogins(t *testing.T) {
	for _, c := range []struct{ netrc, address, want string }{
		{"machine h login bob password secret # rotate this password yearly", "http://h", "bob:secret"},
		{"machine h login bob password #1", "http://h", "bob:#1"},
		{"machine h login bob password secret\r\nmacdef init\r\nlogin other\r\n\r\nmachine g login x", "http://h", "bob:secret"},
		{"MACHINE H LOGIN Bob PASSWORD Secret", "http://h", "Bob:Secret"},
		{`machine h login bob password "se cr\$t\t\""`, "http://h", "bob:se cr$t\t\""},
		{"machine h login ann password a\nmachine h login bob password b\n", "http://bob@h", "bob:b"},
		{"machine h login ann password a", "http://bob:own@h", "bob:own"},
		{"machine g login ann password a default login any password one", "http://h", "any:one"},
		{"machine g login ann password a", "http://h", ":"},
	} {
		address, _ := url.Parse(c.address)
		user := parseNetrc(c.netrc).addTo(*address).User
		if password, _ := user.Password(); user.Username()+":"+password != c.want {
			t.Errorf("%q gives %v", c.netrc, user)
		}
	}
}

func TestARedirectGetsOnlyTheLoginOfItsHost(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		_, _ = w.Write([]byte(user))
	}))
	defer mirror.Close()
	front := httptest.NewServer(http.RedirectHandler(strings.Replace(mirror.URL, "127.0.0.1", "localhost", 1), http.StatusFound))
	defer front.Close()
	address, _ := url.Parse(front.URL)
	for netrc, want := range map[string]string{"machine localhost login second password b": "second", "default login any password one": ""} {
		path := t.TempDir() + "/netrc"
		if err := os.WriteFile(path, []byte("machine 127.0.0.1 login first password a\n"+netrc), 0o600); err != nil {
			t.Fatal(err)
		}
		transfers, err := NewTransfers(system.NewHost(t.Context(), &diag.Log{}), value.NewDict(), nixconf.Settings{"netrc-file": path})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := transfers.Text(t.Context(), address); err != nil || got != want {
			t.Errorf("%q: the mirror saw %q: %v", netrc, got, err)
		}
		transfers.Close()
	}
}
