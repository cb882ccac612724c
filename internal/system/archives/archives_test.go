package archives

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// tarOf reads "name" as a file, "name/" as a folder, "name -> target" as a
// symlink and "name => target" as a hard link.
func tarOf(t *testing.T, entries ...string) []byte {
	t.Helper()
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, entry := range entries {
		header := &tar.Header{Name: entry, Mode: 0o755, Uid: os.Getuid(), Gid: os.Getgid(), Typeflag: tar.TypeReg}
		if name, target, ok := strings.Cut(entry, " -> "); ok {
			header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeSymlink
		} else if name, target, ok := strings.Cut(entry, " => "); ok {
			header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeLink
		} else if strings.HasSuffix(entry, "/") {
			header.Typeflag = tar.TypeDir
		} else {
			header.Size = 4
		}
		if err := w.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte("data")[:header.Size])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func extract(t *testing.T, a *Archive, data []byte, target string) error {
	t.Helper()
	h := system.NewHost(t.Context(), nil)
	a.Format, a.Content = Tar, files.Text(string(data))
	members, err := a.List(h)
	if err == nil {
		err = a.Check(h, members, target)
	}
	if err == nil {
		_, err = system.Write(h, func(w system.Writer) (bool, error) { return true, (&Extraction{Archive: a, Target: target}).Run(w) })
	}
	return err
}

func pathsUnder(root string) (paths []string) {
	_ = filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error {
		paths = append(paths, strings.TrimPrefix(path[len(root):], "/"))
		return nil
	})
	return paths[1:]
}

func TestWhatLeadsOutsideIsRefusedBeforeAnyChange(t *testing.T) {
	dir := t.TempDir()
	for _, entries := range [][]string{
		{"../escaped"},
		{"a/../../escaped"},
		{dir + "/escaped"},
		{"link -> " + dir},
		{"link -> " + dir + "/target-2"},
		{"link -> " + dir + "/target/.."},
		{"a/top -> " + dir + "/target", "up -> a/top/.."},
		{"link -> ..", "link/escaped"},
		{"here -> .", "here/up -> .."},
		{"up -> here/..", "here -> ."},
		{"link -> ..", "link/escaped", "link"},
		{"hard => ../outside"},
		{"hard => not-in-the-archive"},
		{"./ -> elsewhere"},
	} {
		if err := extract(t, &Archive{}, tarOf(t, append([]string{"first"}, entries...)...), dir+"/target"); err == nil {
			t.Errorf("%q was extracted", entries)
		}
		if left := pathsUnder(dir); len(left) > 0 {
			t.Fatalf("%q left %q", entries, left)
		}
	}
}

func TestAbsoluteLinksMayStayInside(t *testing.T) {
	dir := t.TempDir()
	data := tarOf(t, "lib/python", "bin/python -> "+dir+"/lib/python", "bin/lib64 -> "+dir+"/lib", "bin/lib64/site")
	if err := extract(t, &Archive{}, data, dir+"/"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"bin/python", "lib/site"} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != "data" {
			t.Errorf("%s holds %q (%v)", name, got, err)
		}
	}
}

func TestNoLinkLeavesTheRootFolder(t *testing.T) {
	h := system.NewHost(t.Context(), nil)
	a := &Archive{Format: Tar, Content: files.Text(string(tarOf(t, "etc/mtab -> /proc/mounts", "lib -> ../usr/lib")))}
	members, err := a.List(h)
	if err == nil {
		err = a.Check(h, members, "/")
	}
	if err != nil {
		t.Error(err)
	}
	const want = `the link "etc/mtab", to "/proc/mounts", leads outside the target folder`
	if err := a.Check(h, members, "/srv/image"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSymlinkOnDiskDoesNotLeadOutside(t *testing.T) {
	target, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, target+"/link"); err != nil {
		t.Fatal(err)
	}
	if err := extract(t, &Archive{}, tarOf(t, "link/sub/file"), target); err == nil || len(pathsUnder(outside)) > 0 {
		t.Errorf("got %v, and %q outside", err, pathsUnder(outside))
	}
}

func TestDamagedArchiveChangesNothing(t *testing.T) {
	plain := tarOf(t, "a", "b", "c")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain)
	_ = w.Close()
	wrongSum := bytes.Clone(packed.Bytes())
	wrongSum[len(wrongSum)-6]++
	dir := t.TempDir()
	for name, err := range map[string]error{
		"cut":        extract(t, &Archive{}, plain[:1100], dir),
		"cut gzip":   extract(t, &Archive{}, packed.Bytes()[:packed.Len()-4], dir),
		"wrong sum":  extract(t, &Archive{}, wrongSum, dir),
		"error page": extract(t, &Archive{}, []byte("<html>Not found</html>"), dir),
	} {
		if err == nil || len(pathsUnder(dir)) > 0 {
			t.Errorf("%s gave %v, and left %q", name, err, pathsUnder(dir))
		}
	}
}

func TestTarOptions(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	data := encoder.EncodeAll(tarOf(t, "app-1/", "app-1/bin/run", "app-1/doc/a", "app-1/start -> bin/run", "app-1/hard => app-1/bin/run"), nil)
	for text, want := range map[string]string{
		"xzf --strip-components 1 --exclude=doc":          "bin bin/run hard start",
		"--strip=2 --wildcards '*/doc'":                   "a",
		"--anchored --exclude=doc --exclude=app-1/[bhs]*": "app-1 app-1/doc app-1/doc/a",
		"app-1/doc -I zstd":                               "app-1 app-1/doc app-1/doc/a",
		`--xform 's,^app-\([0-9]*\),v\1,' app-1/bin/run`:  "v1 v1/bin v1/bin/run",
	} {
		options, err := ParseTarOptions(text, "app.tar.gz")
		dir := t.TempDir()
		if err == nil {
			err = extract(t, &Archive{Options: options}, data, dir)
		}
		if got := pathsUnder(dir); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s gave %q (%v), want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"-P", "--to-command=sh", "-I sh", "--strip-components=x", "--xform y/a/b/"} {
		if _, err := ParseTarOptions(text, "app.tar.gz"); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
