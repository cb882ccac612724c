package binaries

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// The test program holds the stamp as pinch does, so it stands in for one.
func TestFindInChecksTheMachineAndTheVersion(t *testing.T) {
	self, err := Self()
	if err != nil {
		t.Fatal(err)
	}
	defer self.Close()
	program, _ := io.ReadAll(self)
	if info, _ := self.File.Stat(); info.Size() != int64(len(program)) {
		t.Fatalf("the program has %d bytes, not %d", info.Size(), len(program))
	}
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	for _, c := range []struct {
		arch    string
		content []byte
		want    string
	}{
		{runtime.GOARCH, append(bytes.Clone(program), "a bundle"...), ""},
		{runtime.GOARCH, bytes.ReplaceAll(program, []byte(stamp), make([]byte, len(stamp))), "is not pinch"},
		{runtime.GOARCH, program[:len(program)/2], "is cut short"},
		{runtime.GOARCH, []byte("#!/bin/sh"), "is not a 64-bit Linux program"},
		{other, program, "is not built for " + other},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "pinch-linux-"+c.arch), c.content, 0o755); err != nil {
			t.Fatal(err)
		}
		found, err := FindIn(c.arch, t.TempDir(), folder)
		if c.want == "" && (err != nil || found.Size() != int64(len(program))) ||
			c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "needs the file pinch-linux-"+c.arch)) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
