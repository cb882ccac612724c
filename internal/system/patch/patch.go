// Package patch runs the patch program.
package patch

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// Patch is for a file or a folder. Text is the program's input, unless an option names a file.
type Patch struct {
	Text, Target string
	Options      []string
}

// Command is the program with more options.
func (p Patch) Command(h *system.Host, more ...string) process.Command {
	target := []string{"--", p.Target}
	if files.IsDir(h, p.Target) {
		target = []string{"--directory=" + p.Target}
	}
	return process.Command{Argv: slices.Concat([]string{"patch"}, p.Options, more, target), Stdin: strings.NewReader(p.Text)}
}

// Apply runs the program, and keeps the extended attributes that it would lose.
func (p Patch) Apply(w system.Writer, more ...string) (ran process.Result, err error) {
	p.Options = slices.Concat(p.Options, more)
	var paths map[string]files.Mode
	if !slices.Contains(p.Options, "--dry-run") {
		paths = p.touches(w.Host())
	}
	err = files.Entrust(w, paths, func() (err error) {
		ran, err = process.Run(w, p.Command(w.Host()))
		return err
	})
	return ran, err
}

// touches asks the program for the files that it would read or write, and the new mode of each. If it fails, the real run will say why.
func (p Patch) touches(h *system.Host) map[string]files.Mode {
	paths, inFolder := map[string]files.Mode{}, files.IsDir(h, p.Target)
	trial, _ := process.Query(h, p.Command(h, "--dry-run", "--verbose", "--quoting-style=c"))
	// It echoes a file's header before its name, and never quotes the source of a move or a copy.
	mention := regexp.MustCompile(`(?m)^(?:\|new mode 100(\d+)|checking file ("(?:[^"\\]|\\.)*")(?: \(\w+ from (.*)\))?)`)
	var mode uint64
	for _, found := range mention.FindAllStringSubmatch(trial.Stdout, -1) {
		if found[1] != "" {
			mode, _ = strconv.ParseUint(found[1], 8, 9)
			continue
		}
		changed, _ := strconv.Unquote(found[2])
		for _, name := range []string{changed, found[3]} {
			if name != "" && inFolder {
				name = filepath.Join(p.Target, name)
			}
			paths[name] = max(paths[name], files.Mode(mode))
		}
		mode = 0
	}
	delete(paths, "")
	return paths
}
