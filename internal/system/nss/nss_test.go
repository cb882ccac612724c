package nss

import (
	"os"
	"path/filepath"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/system"
)

func TestLookupFollowsTheFile(t *testing.T) {
	h, users := system.NewHost(t.Context(), &diag.Log{}), newDatabase("passwd", parseUser)
	users.path = filepath.Join(t.TempDir(), "passwd")
	for _, c := range []struct {
		text string
		want User
	}{
		{"# comment\n+::::::\nbroken:x:a:1\nann:x:7:8:Ann,,:/home/ann:/bin/sh\nalias:x:7:9:::\n", User{"ann", "x", 7, 8, "Ann,,", "/home/ann", "/bin/sh"}},
		{"short:x:7:1", User{Name: "short", Password: "x", UID: 7, GID: 1}},
	} {
		if err := os.WriteFile(users.path, []byte(c.text), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := users.ByID(h, 7); err != nil || got == nil || *got != c.want {
			t.Errorf("got %v, %v; want %v", got, err, c.want)
		}
	}
}
