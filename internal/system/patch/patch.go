// Package patch runs the patch program.
package patch

import (
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// Patch is the text of a patch, for a file or a folder.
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

// Apply runs the program. That renames a new file over each old one, so where this would do harm it gets copies.
func (p Patch) Apply(w system.Writer, more ...string) (ran process.Result, err error) {
	h := w.Host()
	root, names := p.candidates(w)
	if !slices.ContainsFunc(names, func(name string) bool { return files.ResistsRenaming(filepath.Join(root, name)) }) {
		return process.Run(w, p.Command(h, more...))
	}
	err = files.WithStandIns(w, root, names, func(folder string) (err error) {
		within, _ := filepath.Rel(root, p.Target) // root was made from it.
		p.Target = filepath.Join(folder, within)
		ran, err = process.Run(w, p.Command(h, more...))
		asAsked := strings.NewReplacer(folder, root).Replace
		ran.Stdout, ran.Stderr = asAsked(ran.Stdout), asAsked(ran.Stderr)
		return err
	})
	return ran, err
}

// candidates returns, under root, the files that the patch may touch: in a folder, those whose names occur in its text.
func (p Patch) candidates(w system.Writer) (root string, names []string) {
	if info, _ := files.Lstat(w.Host(), p.Target); info.Is(files.Regular) {
		return filepath.Dir(p.Target), []string{filepath.Base(p.Target)}
	}
	root = filepath.Clean(p.Target)
	// What cannot be listed, the program reports if it needs it.
	_ = files.Skim(w, root, func(e files.Entry, _ int) bool {
		named := strings.Contains(p.Text, e.Name)
		if name, err := filepath.Rel(root, e.Path); named && e.Kind == files.Regular && err == nil {
			names = append(names, name)
		}
		return named
	})
	return root, names
}
