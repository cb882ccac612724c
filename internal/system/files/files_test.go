package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/value"
)

func writer(t *testing.T) system.Writer {
	t.Helper()
	h := system.NewHost(t.Context(), nil)
	t.Cleanup(func() { must(t, h.Close()) })
	w, _ := system.Write(h, func(w system.Writer) (system.Writer, error) { return w, nil })
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, h *system.Host, path, text string, mode Mode) {
	t.Helper()
	got, info, err := ReadText(h, path)
	if err != nil || info == nil || got != text || info.Mode != mode {
		t.Fatalf("%s holds %q with %+v (%v), want %q with mode %v", path, got, info, err, text, mode)
	}
}

func wantNames(t *testing.T, h *system.Host, folder string, want ...string) {
	t.Helper()
	entries, err := ReadDir(h, folder)
	must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, e.Name)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s holds %q, want %q", folder, got, want)
	}
}

func TestWriteKeepsModeXattrsAndSymlink(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, Write(w, dir+"/file", Text("old"), Attrs{}.WithMode(0o640)))
	hasXattrs := unix.Setxattr(dir+"/file", "user.note", []byte("kept"), 0) == nil
	must(t, Symlink(w, "file", dir+"/link", Attrs{}))
	must(t, Write(w, dir+"/link", Text("caf\xe9"), Attrs{}))
	wantFile(t, w.Host(), dir+"/file", "caf\xe9", 0o640)
	wantNames(t, w.Host(), dir, "file", "link")
	if n, err := unix.Getxattr(dir+"/file", "user.note", make([]byte, 9)); hasXattrs && n != 4 {
		t.Errorf("the extended attribute is lost: %v", err)
	}
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, Write(w, dir+"/old", Text("old"), Attrs{}.WithMode(0o644)))
	broken := Stream(9, func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(unix.EIO))), nil
	})
	for _, name := range []string{"/old", "/new"} {
		if err := Write(w, dir+name, broken, Attrs{}); !errors.Is(err, unix.EIO) {
			t.Errorf("writing %s gave %v", name, err)
		}
	}
	wantFile(t, w.Host(), dir+"/old", "old", 0o644)
	wantNames(t, w.Host(), dir, "old")
}

// A limit on the size of files fails a write half way, as a full disk does.
func TestWriteWithoutRoomKeepsTheOldBytes(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, Write(w, dir+"/file", Text("old"), Attrs{}.WithMode(0o644)))
	p, err := locate(dir+"/file", true)
	must(t, err)
	defer p.close()
	var before unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &before))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: before.Max}))
	big := Text(strings.Repeat("x", 2<<20))
	failures := []error{Write(w, p.path, big, Attrs{}), overwrite(w.Host(), p, big, Options{})}
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &before))
	for _, err := range failures {
		if !errors.Is(err, unix.EFBIG) {
			t.Errorf("the write gave %v", err)
		}
	}
	wantFile(t, w.Host(), p.path, "old", 0o644)
	wantNames(t, w.Host(), dir, "file")
}

func TestWriteClearsTheLeftoverOfAKilledOne(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, tempName("job", "")), []byte("half"), 0o600))
	must(t, Write(w, dir+"/job", Text("whole"), Attrs{}))
	wantNames(t, w.Host(), dir, "job")
}

func TestTempFileClearsALeftoverButNotALiveOne(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	var usual string
	must(t, WithTemp(w, dir, ".sh", Text("outer"), Attrs{}, func(outer string) error {
		usual = outer
		must(t, WithTemp(w, dir, ".sh", Text("inner"), Attrs{}.WithMode(0o500), func(inner string) error {
			wantFile(t, w.Host(), inner, "inner", 0o500)
			return nil
		}))
		wantFile(t, w.Host(), outer, "outer", 0o600)
		return nil
	}))
	must(t, os.WriteFile(usual, []byte("left"), 0o600))
	must(t, WithTemp(w, dir, ".sh", Text("next"), Attrs{}, func(string) error { return nil }))
	wantNames(t, w.Host(), dir)
}

func TestFolderClearsTheLeftoverOfAKilledOne(t *testing.T) {
	if labelsByName() {
		t.Skip("SELinux is on")
	}
	w, dir := writer(t), t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, tempName("new", "-folder")), 0o700))
	must(t, MakeDirs(w, dir+"/new/inner", Attrs{}.WithMode(0o1777)))
	wantNames(t, w.Host(), dir, "new")
	if info, err := Stat(w.Host(), dir+"/new"); info == nil || info.Mode != 0o1777 {
		t.Errorf("got %+v, %v", info, err)
	}
}

func TestPrivateFileIsNeverOpenToOthers(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, os.WriteFile(dir+"/public", nil, 0o644))
	must(t, os.WriteFile(dir+"/private", nil, 0o600))
	looks := 0
	// The content is opened once its file exists, and before a byte is in it.
	secret := Stream(0, func() (io.ReadCloser, error) {
		drafts, _ := filepath.Glob(dir + "/*pinch*")
		for _, draft := range drafts {
			if info, _ := Stat(w.Host(), draft); info.Mode&0o077 != 0 {
				t.Errorf("%s has the mode %v", draft, info.Mode)
			}
			looks++
		}
		return io.NopCloser(strings.NewReader("secret")), nil
	})
	must(t, Write(w, dir+"/new", secret, Attrs{}.WithMode(0o600)))
	must(t, Write(w, dir+"/public", secret, Attrs{}.WithMode(0o600)))
	must(t, Write(w, dir+"/private", secret, Attrs{}))
	must(t, Backup(w, dir+"/private", dir+"/backup"))
	must(t, WithTemp(w, dir, "", secret, Attrs{}, func(string) error { return nil }))
	for _, name := range []string{"new", "public", "private", "backup"} {
		wantFile(t, w.Host(), dir+"/"+name, "secret", 0o600)
	}
	if looks != 4 {
		t.Errorf("%d drafts were seen, not 4", looks)
	}
}

func TestConcurrentWritesNeverMix(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	var group sync.WaitGroup
	for _, letter := range []string{"a", "b", "c", "d"} {
		group.Go(func() {
			for range 10 {
				_ = Write(w, dir+"/file", Text(strings.Repeat(letter, 1<<16)), Attrs{})
				if data, err := os.ReadFile(dir + "/file"); err != nil || strings.Count(string(data), string(data[:1])) != 1<<16 {
					t.Errorf("read a mixed file of %d bytes (%v)", len(data), err)
				}
			}
		})
	}
	group.Wait()
	wantNames(t, w.Host(), dir, "file")
}

func TestHostUmask(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	w.Host().Umask = 0o007
	must(t, MakeDirs(w, dir+"/a/b", Attrs{}))
	must(t, Write(w, dir+"/a/b/file", Text(""), Attrs{}))
	wantFile(t, w.Host(), dir+"/a/b/file", "", 0o660)
	if info, _ := Stat(w.Host(), dir+"/a"); info.Mode != 0o770 {
		t.Errorf("the folder has mode %v", info.Mode)
	}
}

func TestSymlinkOfAnotherUser(t *testing.T) {
	folder, err := unix.Open("/", pathOnly, 0)
	must(t, err)
	defer unix.Close(folder)
	other := os.Geteuid() + 1
	for _, c := range []struct {
		link, target int
		refused      bool
	}{{other, 0, true}, {other, other + 1, true}, {other, other, false}, {0, other, false}} {
		err := checkSymlink(&place{folder: folder, info: &Info{UID: c.link}}, &place{folder: folder, info: &Info{UID: c.target}})
		if _, refused := errors.AsType[*PlantedError](err); refused != c.refused {
			t.Errorf("a link of user %d to a file of user %d gave %v", c.link, c.target, err)
		}
	}
}

func TestRemoveAllFollowsNoSymlink(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, MakeDirs(w, dir+"/kept/inside", Attrs{}))
	must(t, MakeDirs(w, dir+"/gone/deep", Attrs{}))
	must(t, Symlink(w, "../../kept", dir+"/gone/deep/link", Attrs{}))
	must(t, RemoveAll(w, dir+"/gone"))
	wantNames(t, w.Host(), dir, "kept")
	wantNames(t, w.Host(), dir+"/kept", "inside")
}

func TestCompare(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	for _, size := range []int{1, smallFile, smallFile + 1, 2*chunkSize + 5} {
		text := strings.Repeat("x", size)
		must(t, Write(w, dir+"/a", Text(text), Attrs{}))
		for other, want := range map[string]bool{text: true, text[1:] + "y": false, text + "x": false} {
			must(t, os.WriteFile(dir+"/b", []byte(other), 0o600))
			for _, content := range []Content{Text(other), OnDisk(dir+"/b", int64(len(other)))} {
				if _, same, err := Compare(w.Host(), dir+"/a", content); same != want || err != nil {
					t.Errorf("size %d: same is %v (%v), want %v", size, same, err, want)
				}
			}
		}
	}
}

func TestCompareFileThatHidesItsSize(t *testing.T) {
	data, err := os.ReadFile("/proc/version")
	must(t, err)
	if _, same, err := Compare(writer(t).Host(), "/proc/version", Text(string(data))); !same {
		t.Errorf("it differs from itself (%v)", err)
	}
}

func TestForecast(t *testing.T) {
	w, dir := writer(t), t.TempDir()
	must(t, MakeDirs(w, dir+"/old", Attrs{}))
	must(t, Write(w, dir+"/old/file", Text("on disk"), Attrs{}.WithMode(0o600)))
	dry := *w.Host()
	dry.Forecast, dry.Umask = system.NewForecast(), 0o022
	ExpectFile(dry.Forecast, dir+"/new/deep/file", Text("foreseen"), Attrs{})
	ExpectSymlink(dry.Forecast, "new/deep", dir+"/link", Attrs{})
	ExpectRename(dry.Forecast, dir+"/old", dir+"/moved")
	ExpectAttrs(dry.Forecast, dir+"/moved/file", Attrs{}.WithMode(0o640))
	ExpectDirs(dry.Forecast, dir+"/old", Attrs{})
	wantFile(t, &dry, dir+"/link/file", "foreseen", 0o644)
	wantFile(t, &dry, dir+"/moved/file", "on disk", 0o640)
	wantNames(t, &dry, dir, "link", "moved", "new", "old")
	wantNames(t, &dry, dir+"/old")
	wantNames(t, w.Host(), dir, "old")
}

func TestModeSpellings(t *testing.T) {
	for _, v := range []value.Value{value.Int(644), value.String("644"), value.String("0644"), value.String("0o644"), value.String("'00644'")} {
		var mode Mode
		if err := mode.Unpack(v); err != nil || mode != 0o644 {
			t.Errorf("%s gave %v (%v)", value.Repr(v), mode, err)
		}
	}
	for _, v := range []value.Value{value.Int(689), value.String("u+x"), value.Int(17777), value.True, value.NewList()} {
		if new(Mode).Unpack(v) == nil {
			t.Errorf("%s was accepted", value.Repr(v))
		}
	}
}
