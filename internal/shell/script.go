package shell

import (
	"cmp"
	"crypto/rand"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/value"
	"pinch/internal/words"
	"pinch/render"
)

func (o *Options) within(c *minion.Context) *minion.Context {
	nested := *c
	nested.Saltenv = cmp.Or(o.Saltenv, c.Saltenv)
	return &nested
}

// Render renders a command, and the option cwd, with the option template.
func (o *Options) Render(c *minion.Context, line *Line) error {
	if o.Template == "" {
		return nil
	}
	for _, text := range []*string{&line.Text, &o.Cwd} {
		rendered, err := o.within(c).RenderText(o.Template, &render.Template{Source: &diag.Source{Name: "<command>", Text: *text}})
		if err != nil {
			return err
		}
		*text = rendered
	}
	return nil
}

// Script is a program that is not yet on disk.
type Script struct {
	Content files.Content
	// Suffix ends the name of its temporary file.
	Suffix string
	// Interpreter, if set, is the program that runs it.
	Interpreter string
	Args        Line
}

// reader returns what the kernel would start for the script's "#!" line, or else the shell.
func (s Script) reader(shell string) []string {
	const longestLine = 256
	head, _ := s.Content.Head(longestLine) // It has just been read whole.
	line, _, _ := strings.Cut(head, "\n")
	line, marked := strings.CutPrefix(line, "#!")
	if line = strings.Trim(line, " \t"); !marked || line == "" {
		return []string{shell}
	}
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return []string{line[:end], strings.TrimLeft(line[end:], " \t")}
	}
	return []string{line}
}

// LoadScript gets a script, and renders it with the option template and vars.
// onRead may be nil.
func (o *Options) LoadScript(c *minion.Context, url string, vars *value.Dict, onRead func(string)) (Script, error) {
	c = o.within(c)
	file, err := source.Fetch(c, url)
	if err != nil {
		return Script{}, err
	}
	content, err := file.Render(c, o.Template, vars, onRead)
	name, _, _ := strings.Cut(url, "?")
	return Script{Content: content, Suffix: path.Ext(name)}, err
}

// QueryScript is RunScript for a script that the tree promises only observes.
func (o *Options) QueryScript(h *system.Host, script Script) (Result, error) {
	return system.Write(h, func(w system.Writer) (Result, error) { return o.RunScript(w, script) })
}

// RunScript runs a script from a private file, which it then removes.
func (o *Options) RunScript(w system.Writer, script Script) (result Result, err error) {
	h, args := w.Host(), script.Args.Argv
	if args == nil {
		if args, err = words.Split(script.Args.Text); err != nil {
			return result, err
		}
	}
	attrs := files.Attrs{}.WithMode(0o500)
	if user, _ := accounts.UserByName(h, cmp.Or(o.Runas, h.Runas)); user != nil { // Run reports a missing user.
		attrs.UID = &user.UID
	}
	shell, err := o.shell(h)
	if err != nil {
		return result, err
	}
	err = files.WithTemp(w, o.Cwd, script.Suffix, script.Content, attrs, func(path string) (err error) {
		var cleaner []string
		if o.Background { // It needs its file for longer than pinch waits, so it gets a second name, which it removes.
			own := filepath.Join(filepath.Dir(path), "pinch-"+rand.Text()+script.Suffix)
			if err := files.HardLink(w, path, own); err != nil {
				return err
			}
			path, cleaner = own, []string{"/bin/sh", "-c", `"$@"; rm -f "$0"`, own}
		}
		// The shell is what runs a script that has no "#!" line.
		argv := []string{shell, "-c", words.Join(append([]string{path}, args...))}
		if script.Interpreter != "" {
			argv = append([]string{script.Interpreter, path}, args...)
		} else if h.Discreet && process.Which(path) == "" { // The host's memory is mounted noexec.
			argv = slices.Concat(script.reader(shell), []string{path}, args)
		}
		result, err = o.Run(w, Line{Argv: append(cleaner, argv...)})
		if err != nil && o.Background {
			return errors.Join(err, files.Remove(w, path))
		}
		return err
	})
	return result, err
}
