package packages

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/system"
)

func TestVersionsAscend(t *testing.T) {
	for manager, ascending := range map[Manager]string{
		&apt{}:    "1.0~~ 1.0~rc1 1.0 1.0-1 1.0a 1.0+b1 1.0.1 1.9 1.10 99999999999999999999 1:0.1",
		&dnf{}:    "1.0~rc1-1 1.0-1 1.0-1.el9 1.0-2 1.0^git1-1 1.0a-1 1.0.1-1 1.10-1 1:0.1-1",
		&pacman{}: "1.0alpha-1 1.0beta-1 1.0rc-1 1.0-1 1.0-2 1.0.a-1 1.0.1-1 1:0.1-1",
		&apk{}:    "1.0_alpha1-r0 1.0_rc1-r0 1.0-r0 1.0-r2 1.0-r10 1.0_p1-r0 1.0.1-r0",
	} {
		versions := strings.Fields(ascending)
		for i, a := range versions {
			for j, b := range versions {
				if got := manager.Compare(a, b); got != cmp.Compare(i, j) {
					t.Errorf("%T compares %s and %s as %d", manager, a, b, got)
				}
			}
		}
	}
}

func TestMatch(t *testing.T) {
	offered := []string{"1:3.0-1", "2.0-2", "2.0-1", "1.5-1"}
	for _, c := range []struct {
		manager    Manager
		spec, want string
	}{
		{&apt{}, "", "1:3.0-1"},
		{&apt{}, "3.0-1", "1:3.0-1"},
		{&apt{}, "2:3.0-1", ""},
		{&apt{}, "2.0", ""},
		{&dnf{}, "2.0", "2.0-2"},
		{&apt{}, "=2.0-1", "2.0-1"},
		{&apt{}, "1.*", "1.5-1"},
		{&apt{}, "<4", "2.0-2"},
		{&apt{}, ">=1.5, <2", "1.5-1"},
		{&apt{}, "<=2.0-2,!=2.0-2", "2.0-1"},
		{&apt{}, ">1:3.0-1", ""},
	} {
		if got, _ := (&System{c.manager}).Match(offered, c.spec, nil); got != c.want {
			t.Errorf("%T matches %q with %q, want %q", c.manager, c.spec, got, c.want)
		}
	}
}

func dpkgStanza(name, status, architecture string) string {
	return fmt.Sprintf("Package: %s\nStatus: %s\nPriority: optional\nArchitecture: %s\nVersion: 1:2\nDescription: text\n Version: 9\n%s\n",
		name, status, architecture, strings.Repeat(" A line of the description, or a configuration file.\n", 12))
}

func TestDpkgStatus(t *testing.T) {
	db := parseDpkg([]byte(dpkgStanza("libc6", "install ok installed", "i386") + dpkgStanza("dpkg", "hold ok triggers-pending", "amd64") +
		dpkgStanza("left", "deinstall ok config-files", "all") + dpkgStanza("half", "install reinstreq half-installed", "all") +
		dpkgStanza("never", "purge ok not-installed", "all")))
	version := []string{"1:2"}
	want := Inventory{map[string][]string{"libc6:i386": version, "dpkg": version}, map[string][]string{"left": version}, map[string][]string{"half": version}, map[string][]string{}}
	if !reflect.DeepEqual(db.Inventory, want) || !reflect.DeepEqual(db.held, []string{"dpkg"}) {
		t.Errorf("got %+v", db)
	}
}

func BenchmarkDpkgStatus(b *testing.B) {
	var status []byte
	for i := range 600 {
		status = append(status, dpkgStanza(fmt.Sprint("package", i), "install ok installed", "all")...)
	}
	for b.Loop() {
		parseDpkg(status)
	}
}

func TestApkDatabase(t *testing.T) {
	db := parseApk([]byte("C:Q1x=\nP:musl\nV:1.2.4-r2\np:so:libc.musl-x86_64.so.1=1\n\nP:py3-yaml\nV:6.0-r3\nF:usr\n"))
	want := map[string][]string{"musl": {"1.2.4-r2"}, "py3-yaml": {"6.0-r3"}}
	if !reflect.DeepEqual(db.Installed, want) || !reflect.DeepEqual(db.provided, []string{"so:libc.musl-x86_64.so.1"}) {
		t.Errorf("got %+v", db)
	}
}

// Debian has no apk, so a script gives the answers in the form that its manual shows.
func TestApkAnswers(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\ncase $1 in\nsearch) printf 'py3-yaml-6.0-r3\\npy3-yaml-6.0-r10\\npy3-yaml-pyc-6.0-r3\\n' ;;\n" +
		"version) printf 'Installed:   Available:\\nmusl-1.2.4-r2   < 1.2.4-r3\\n' ;;\nesac\n"
	if err := os.WriteFile(filepath.Join(dir, "apk"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	h, manager := system.NewHost(t.Context(), &diag.Log{}), newApk(0)
	offers, err := manager.Offers(h, []string{"py3-yaml"}, &Options{})
	if want := (map[string]Offer{"py3-yaml": {"6.0-r10", []string{"6.0-r10", "6.0-r3"}, map[string][]string{}}}); err != nil || !reflect.DeepEqual(offers, want) {
		t.Errorf("offers: %v, %v", offers, err)
	}
	upgrades, err := manager.Upgrades(h, &Options{})
	if err != nil || !reflect.DeepEqual(upgrades, map[string]string{"musl": "1.2.4-r3"}) {
		t.Errorf("upgrades: %v, %v", upgrades, err)
	}
}

func TestApkFile(t *testing.T) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive, info := tar.NewWriter(compressor), "# Generated\npkgname = tool\npkgver = 1.0-r0\n"
	path := filepath.Join(t.TempDir(), "tool.apk")
	err := cmp.Or(archive.WriteHeader(&tar.Header{Name: ".SIGN.RSA.key"}), archive.WriteHeader(&tar.Header{Name: ".PKGINFO", Size: int64(len(info))}))
	_, writeErr := archive.Write([]byte(info))
	if err := cmp.Or(err, writeErr, archive.Close(), compressor.Close(), os.WriteFile(path, packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	if got, err := newApk(0).Inspect(nil, path); err != nil || got != (Target{Name: "tool", Version: "1.0-r0"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestZypperGoesOnAfterItUpdatedItself(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\n[ -e $0.calls ]; first=$?\necho call >>$0.calls\nexit $((first * 103))\n"
	if err := os.WriteFile(filepath.Join(dir, "zypper"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	calls, err := system.Write(system.NewHost(t.Context(), &diag.Log{}), func(w system.Writer) ([]byte, error) {
		if err := newZypper(0).upgrade(w, nil, &Options{}); err != nil {
			return nil, err
		}
		return os.ReadFile(filepath.Join(dir, "zypper.calls"))
	})
	if err != nil || string(calls) != "call\ncall\n" {
		t.Errorf("got %q, %v", calls, err)
	}
}
