// Package binaries finds pinch's own executable for an architecture. It never
// downloads one.
package binaries

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"pinch/internal/version"
)

// SharedDir holds the executables for other architectures, unless they lie beside ours.
const SharedDir = "/usr/lib/pinch"

// stamp lets one pinch read another's version without running it.
const stamp = "\x00pinch release " + version.Pinch + "\x00"

// Arch returns Go's name for an architecture that Go, Debian or 'uname -m' names.
func Arch(name string) (string, error) {
	switch strings.TrimPrefix(strings.ToLower(name), "linux/") {
	case "amd64", "x86_64":
		return "amd64", nil
	case "arm64", "aarch64":
		return "arm64", nil
	}
	return "", fmt.Errorf("pinch runs on amd64 and arm64, not on '%s'", name)
}

// Executable is a pinch that is open for reading. It leaves out the bundle that
// its file may carry.
type Executable struct {
	*io.SectionReader
	File *os.File
}

// Close closes the file.
func (e *Executable) Close() error { return e.File.Close() }

// Self opens the running program.
func Self() (*Executable, error) {
	file, err := os.Open("/proc/self/exe")
	if err != nil { // A chroot may have no /proc.
		var path string
		if path, err = exec.LookPath(os.Args[0]); path != "" {
			file, err = os.Open(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open pinch's own executable: %w", err)
	}
	e, _, err := measure(file)
	return e, err
}

// Find opens this version of pinch for an architecture, "" for our own: the
// running program if it fits, else pinch-linux-ARCH beside it or in SharedDir.
func Find(arch string) (*Executable, error) {
	arch, err := Arch(cmp.Or(arch, runtime.GOARCH))
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "linux" && arch == runtime.GOARCH {
		return Self()
	}
	folders := []string{SharedDir}
	if own, err := os.Executable(); err == nil {
		folders = []string{filepath.Dir(own), SharedDir}
	}
	return FindIn(arch, folders...)
}

// FindIn opens the first pinch-linux-ARCH of this version in some folders.
func FindIn(arch string, folders ...string) (*Executable, error) {
	name := "pinch-linux-" + arch
	faults := []error{fmt.Errorf("this needs the file %s, of version %s, in %s", name, version.Pinch, strings.Join(folders, " or "))}
	for _, folder := range folders {
		e, err := openFor(filepath.Join(folder, name), arch)
		if err == nil {
			return e, nil
		}
		if !errors.Is(err, os.ErrNotExist) {
			faults = append(faults, err)
		}
	}
	return nil, errors.Join(faults...)
}

func openFor(path, arch string) (*Executable, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	e, machine, err := measure(file)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.NewSectionReader(e, 0, e.Size()))
	switch {
	case err != nil:
	case machine != map[string]uint16{"amd64": 62, "arm64": 183}[arch]:
		err = fmt.Errorf("%s is not built for %s", path, arch)
	case int64(len(content)) < e.Size():
		err = fmt.Errorf("%s is cut short", path)
	case !bytes.Contains(content, []byte(stamp)):
		err = fmt.Errorf("%s is not pinch %s", path, version.Pinch)
	default:
		return e, nil
	}
	_ = file.Close()
	return nil, err
}

// measure finds where a 64-bit ELF program ends, and its machine. It runs at
// every start, so it reads two small tables where debug/elf would read more.
func measure(file *os.File) (e *Executable, machine uint16, err error) {
	order, header := binary.LittleEndian, make([]byte, 64)
	if _, err := file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte("\x7fELF\x02\x01")) {
		_ = file.Close()
		return nil, 0, fmt.Errorf("%s is not a 64-bit Linux program", file.Name())
	}
	end := uint64(0)
	for _, table := range []struct{ start, count, width, offsetAt, sizeAt uint64 }{
		{order.Uint64(header[32:]), uint64(order.Uint16(header[56:])), 56, 8, 32},  // Segments.
		{order.Uint64(header[40:]), uint64(order.Uint16(header[60:])), 64, 24, 32}, // Sections.
	} {
		rows := make([]byte, table.count*table.width)
		_, _ = file.ReadAt(rows, int64(table.start)) // In a file that is cut short, the table itself ends too late.
		end = max(end, table.start+uint64(len(rows)))
		for ; len(rows) > 0; rows = rows[table.width:] {
			const notInFile = 8
			if order.Uint32(rows[4:]) != notInFile || table.width == 56 {
				end = max(end, order.Uint64(rows[table.offsetAt:])+order.Uint64(rows[table.sizeAt:]))
			}
		}
	}
	return &Executable{io.NewSectionReader(file, 0, int64(end)), file}, order.Uint16(header[18:]), nil
}
