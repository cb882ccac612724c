// Package aliases edits the mail aliases in /etc/aliases.
package aliases

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// File is an aliases file being edited. It is a system.Plan.
type File struct{ *files.Draft }

// Open reads the file that the option "aliases.file" names.
func Open(h *system.Host, option func(name, fallback string) (string, error)) (File, error) {
	path, err := option("aliases.file", "/etc/aliases")
	if err != nil {
		return File{}, err
	}
	draft, err := files.NewDraft(h, path)
	return File{draft}, err
}

// entry is an alias on the lines from start up to stop. Its comment includes the blanks before it.
type entry struct {
	name, target, comment string
	start, stop           int
}

func cutComment(line string) (data, comment string) {
	for i := range line {
		if line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			data = strings.TrimRight(line[:i], " \t")
			return data, line[len(data):]
		}
	}
	return line, ""
}

func (f File) entries() (all []entry) {
	for i, line := range f.Lines() {
		data, comment := cutComment(line)
		if last := len(all) - 1; last >= 0 && textedit.Indent(data) != "" && strings.TrimSpace(data) != "" {
			all[last].target = strings.TrimSpace(all[last].target + " " + strings.TrimSpace(data))
			all[last].stop = i + 1
		} else if name, target, ok := strings.Cut(data, ":"); ok {
			all = append(all, entry{strings.TrimSpace(name), strings.TrimSpace(target), comment, i, i + 1})
		}
	}
	return all
}

// Targets returns the target of each alias.
func (f File) Targets() *value.Dict {
	targets := value.NewDict()
	for _, e := range f.entries() {
		targets.Set(e.name, value.String(e.target))
	}
	return targets
}

// SetTarget makes an alias lead to these recipients.
func (f File) SetTarget(name string, recipients []string) error {
	target := strings.TrimSpace(strings.Join(recipients, ", "))
	if name == "" || target == "" || strings.ContainsAny(name, ":#") || strings.ContainsAny(name+target, "\r\n") {
		return fmt.Errorf("the alias %q needs a name with no colon, and a target of one line", name)
	}
	if f.Targets().Text(name) == target {
		return nil
	}
	first := f.remove(name)
	f.Replace(first.start, first.start, name+": "+target+first.comment)
	return nil
}

// Remove removes an alias.
func (f File) Remove(name string) { f.remove(name) }

// remove returns the first entry that it removed, or else one at the end of the file.
func (f File) remove(name string) entry {
	first := entry{start: f.Len()}
	for _, e := range slices.Backward(f.entries()) {
		if e.name == name {
			f.Replace(e.start, e.stop)
			first = e
		}
	}
	return first
}

// Apply writes the file, and has the mail server index it.
func (f File) Apply(w system.Writer) error {
	if err := f.Draft.Apply(w); err != nil || process.Which("newaliases") == "" {
		return err
	}
	if err := process.Do(w, process.Command{Argv: []string{"newaliases"}}); err != nil {
		w.Host().Log.Warnf("%v", err) // A server that a later state sets up indexes the file then.
	}
	return nil
}
