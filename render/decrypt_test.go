package render_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/armor"

	"pinch/internal/value"
	"pinch/render"
)

func keyScope(t *testing.T, setting, place string) *render.Scope {
	t.Helper()
	scope := newScope(t)
	scope.Opts.Set(setting, value.String(place))
	return scope
}

func block(message string) string { return "|\n  " + strings.ReplaceAll(message, "\n", "\n  ") }

// gpgMessage is "hunter2\n", which GnuPG encrypted for the key beside it.
func gpgMessage(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/gnupg/message.asc")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestGPG(t *testing.T) {
	message, scope := gpgMessage(t), keyScope(t, "gpg_keydir", "testdata/gnupg")
	lines := strings.Split(message, "\n")
	for _, c := range [][2]string{
		{"#!yaml|gpg\nn: 1\nplain: \"a\\n\"\npassword: " + block(message), `{'n': 1, 'plain': 'a\n', 'password': 'hunter2'}`},
		{"#!yaml|gpg\n- 'x " + strings.ReplaceAll(strings.TrimSpace(message), "\n", `\n`) + "'", "['x hunter2']"},
		{"#!gpg|yaml\na: " + strings.ReplaceAll(message, "\n", "\r\n"), "{'a': 'hunter2'}"},
		{"#!yaml|gpg\na: 1\nb: " + block(strings.Replace(message, lines[3], strings.ToLower(lines[3]), 1)), "fails: app/init.sls:3:1: cannot decrypt this secret"},
		{"#!yaml|gpg\na: " + block(strings.Join(lines[:3], "\n")), "fails: it has no line -----END PGP MESSAGE-----"},
		{"#!yaml|gpg\na: " + block(message)[1:], "fails: its lines are joined"},
	} {
		checkData(t, scope, c[0], c[1])
	}
	checkData(t, keyScope(t, "gpg_keydir", t.TempDir()), "#!yaml|gpg\na: "+block(message), "fails: holds no exported secret key")
	checkData(t, keyScope(t, "gpg_keydir", "absent"), "#!yaml|gpg\na: 1", "{'a': 1}")
}

func TestDecryptLeavesItsInputAndNotesTheSecret(t *testing.T) {
	renderer, data := render.New(), value.NewDict().Set("a", value.StringList(gpgMessage(t)))
	var secrets []string
	renderer.OnSecret = func(text string) { secrets = append(secrets, text) }
	got, err := renderer.Decrypt(keyScope(t, "gpg_keydir", "testdata/gnupg"), "gpg", data)
	if value.Repr(got) != "{'a': ['hunter2']}" || value.Equal(got, data) || !slices.Equal(secrets, []string{"hunter2"}) {
		t.Errorf("got %v, %v, and the secrets %v", value.Repr(got), err, secrets)
	}
}

func TestGnuPGHome(t *testing.T) {
	if _, err := exec.LookPath("gpg"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs gpg")
	}
	home := t.TempDir()
	t.Cleanup(func() { _ = exec.Command("gpgconf", "--homedir", home, "--kill", "gpg-agent").Run() }) //nolint:noctx // The test's context has ended.
	if out, err := exec.CommandContext(t.Context(), "gpg", "--homedir", home, "--batch", "--import", "testdata/gnupg/test-only-key.asc").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	checkData(t, keyScope(t, "gpg_keydir", home), "#!yaml|gpg\na: "+block(gpgMessage(t)), "{'a': 'hunter2'}")
}

func TestAge(t *testing.T) {
	newKey := func() (*age.X25519Identity, *render.Scope) {
		identity, err := age.GenerateX25519Identity()
		folder := t.TempDir()
		if err := errors.Join(err, os.WriteFile(filepath.Join(folder, "key.txt"), []byte("# a note\r\n"+identity.String()+"\r\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
		return identity, keyScope(t, "age_keydir", folder)
	}
	identity, scope := newKey()
	var message strings.Builder
	armored := armor.NewWriter(&message)
	w, err := age.Encrypt(armored, identity.Recipient())
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(w, "\xff\x00")
	if err := errors.Join(err, w.Close(), armored.Close()); err != nil {
		t.Fatal(err)
	}
	text := "#!yaml|age\na: " + block(message.String())
	checkData(t, scope, text, `{'a': b'\xff\x00'}`)
	_, stranger := newKey()
	checkData(t, stranger, text, "fails: app/init.sls:2:1: cannot decrypt this secret")
}
