package git

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// The fixture was written by the first release. It is never written again.
func TestCacheOfFormat1Opens(t *testing.T) {
	const remote = "{gitfs_remotes: [/nowhere/fixture], gitfs_base: v1, gitfs_trusted_keys: [testdata/format-1/key.pub]}"
	for _, pin := range []string{"{}", "gitfs_pin: beff6df0d59210788b238fcab3cdd49be33f82df"} {
		wantFile(t, serve(t, nil, "testdata/format-1", remote, pin), "linked/file", "format 1\n")
	}
}

func TestNoChangedByteOfTheCacheIsServed(t *testing.T) {
	s := newSite(t)
	pin := "gitfs_pin: '" + s.commit("dir/file", "the content") + "'"
	local := "gitfs_remotes: [" + s.dir + "/repo]"
	wantFile(t, s.run(local, pin), "dir/file", "the content")
	path := s.storePath()
	whole, err := os.ReadFile(path)
	must(t, err)
	must(t, os.Rename(s.dir+"/repo", s.dir+"/away"))
	for i := range whole {
		changed := bytes.Clone(whole)
		changed[i] ^= 1
		must(t, os.WriteFile(path, changed, 0o600))
		server := s.run(local, pin)
		if got, err := read(server, "base", "dir/file"); err == nil {
			t.Fatalf("with byte %d changed, it served %q", i, got)
		}
		if _, err := server.Open("base"); err == nil {
			t.Fatalf("with byte %d changed, the run would go on", i)
		}
	}
}

func TestDamagedCacheRepairsItself(t *testing.T) {
	s := newSite(t)
	pin := "gitfs_pin: '" + s.commit("dir/file", "the content") + "'"
	wantFile(t, s.run(pin), "dir/file", "the content")
	path := s.storePath()
	replace := func(old, with string) func([]byte) []byte {
		return func(whole []byte) []byte { return bytes.Replace(whole, []byte(old), []byte(with), 1) }
	}
	for name, damage := range map[string]func([]byte) []byte{
		"file": replace("the content", "bad content"), "folder": replace(" file", " evil"), "commit": replace("Tester", "Jester"),
		"later format": replace("pinch-git 1", "pinch-git 2"),
		"cut":          func(whole []byte) []byte { return whole[:len(whole)/2] },
		"emptied":      func([]byte) []byte { return nil },
	} {
		for _, options := range []string{pin, "{}"} {
			whole, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, damage(whole), 0o600))
			wantFile(t, s.run(options), "dir/file", "the content")
			if !strings.Contains(s.warnings(), "damaged") {
				t.Errorf("%s: it gave no warning", name)
			}
			if wantFile(t, s.run(options), "dir/file", "the content"); s.warnings() != "" {
				t.Errorf("%s: the repair did not last", name)
			}
		}
	}
}

func TestLockDiesWithItsProcess(t *testing.T) {
	s := newSite(t)
	s.commit("file", "one")
	wantFile(t, s.run(), "file", "one")
	s.commit("file", "two")
	folder := filepath.Dir(s.storePath())
	for _, name := range []string{"objects.new", "pack.new", "refs.new"} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte("half written"), 0o600))
	}
	lock, err := lockFolder(t.Context(), folder)
	must(t, err)
	holder := exec.Command("sleep", "60")
	holder.ExtraFiles = []*os.File{lock.(*os.File)}
	must(t, holder.Start())
	must(t, lock.Close())
	fetched := make(chan string)
	go func() {
		text, _ := read(s.run(), "base", "file")
		fetched <- text
	}()
	select {
	case <-fetched:
		t.Fatal("it wrote to a cache that another process had locked")
	case <-time.After(200 * time.Millisecond):
	}
	must(t, holder.Process.Kill())
	_ = holder.Wait()
	if text := <-fetched; text != "two" {
		t.Errorf("it served %q", text)
	}
	if left, _ := filepath.Glob(folder + "/*.new"); len(left) != 0 {
		t.Errorf("it left %v", left)
	}
}

func TestRunsShareACache(t *testing.T) {
	s := newSite(t)
	pins := map[string]string{}
	for _, tag := range []string{"a", "b", "c"} {
		pins[tag] = s.commit("file", tag)
		s.git("tag", tag)
	}
	for range 2 {
		var runs sync.WaitGroup
		for tag, pin := range pins {
			for range 2 {
				runs.Go(func() {
					if got, err := read(s.run("gitfs_base: "+tag, "gitfs_pin: '"+pin+"'"), "base", "file"); got != tag {
						t.Error(tag, got, err)
					}
				})
			}
		}
		runs.Wait()
		s.server.Close() // The second round finds that no run dropped another's commit.
	}
}
