// Package logrotate reads and edits logrotate's configuration.
package logrotate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// directive is a line such as "rotate 4", a script, or with the key "}" the end of a block.
type directive struct {
	// logs are the names of the block that it is in, if any.
	logs        []string
	key         string
	value       value.Value
	start, stop int
}

// Setting returns text that spells a whole number as that number, and anything else as it is.
func Setting(v value.Value) value.Value {
	if n, err := strconv.Atoi(value.Str(v)); err == nil {
		return value.Int(n)
	}
	return v
}

func parse(lines []string) (all []directive) {
	var logs []string
	for i := 0; i < len(lines); i++ {
		words := strings.Fields(lines[i])
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		d := directive{logs: logs, key: words[0], value: value.True, start: i}
		switch {
		case strings.ContainsAny(d.key[:1], `/~"'*{`):
			logs = append(slices.Clip(logs), strings.Fields(strings.ReplaceAll(lines[i], "{", " "))...)
			continue
		case d.key == "}":
			logs = nil
		case slices.Contains([]string{"prerotate", "postrotate", "firstaction", "lastaction", "preremove"}, d.key):
			script := value.NewList()
			for i++; i < len(lines) && strings.TrimSpace(lines[i]) != "endscript"; i++ {
				script.Append(value.String(strings.TrimSpace(lines[i])))
			}
			d.value = script
		case len(words) > 1:
			d.value = Setting(value.String(strings.Join(words[1:], " ")))
		}
		d.stop = min(i+1, len(lines))
		all = append(all, d)
	}
	return all
}

// File is one file of the configuration, being edited. It is a system.Plan.
type File struct{ *files.Draft }

// openAll returns the main file, and then those that it includes.
func openAll(h *system.Host, path string) ([]File, error) {
	draft, err := files.NewDraft(h, path)
	if err != nil || draft.Info == nil {
		return nil, cmp.Or(err, system.Missing("%s does not exist", path))
	}
	all := []File{{draft}}
	for _, d := range parse(draft.Lines()) {
		if d.key != "include" {
			continue
		}
		included := value.Str(d.value)
		for _, path := range append(files.Glob(h, filepath.Join(included, "*")), included) {
			// What cannot be read as text, such as the folder itself, holds no setting.
			if other, err := files.NewDraft(h, path); err == nil {
				all = append(all, File{other})
			}
		}
	}
	return all, nil
}

// Open returns the included file that has a directive or a block, or else the main one.
func Open(h *system.Host, path, key string) (File, error) {
	all, err := openAll(h, path)
	if err != nil {
		return File{}, err
	}
	for _, f := range slices.Backward(all) {
		if f.Get(key, "") != value.Value(value.False) {
			return f, nil
		}
	}
	return all[0], nil
}

// Describe returns every directive and block, and under "include files" the keys that each such file has.
func Describe(h *system.Host, path string) (*value.Dict, error) {
	all, err := openAll(h, path)
	settings := value.NewDict()
	for i, f := range all {
		own := value.NewDict()
		for _, d := range parse(f.Lines()) {
			for _, key := range append(slices.Clip(d.logs), program.When(d.logs == nil, d.key)...) {
				own.Set(key, f.Get(key, ""))
			}
		}
		if settings.Update(own); i > 0 {
			settings.Set("include files", settings.Dict("include files").Clone().Set(filepath.Base(f.Path), value.NewList(own.Keys()...)))
		}
	}
	return settings, err
}

// Get returns a global directive, a whole block, or with a name one directive of the block. It gives False for none.
func (f File) Get(key, name string) value.Value {
	var found value.Value = value.False
	block := value.NewDict()
	for _, d := range parse(f.Lines()) {
		switch inBlock := slices.Contains(d.logs, key); {
		case inBlock && name == "" && d.key == "}":
			found = block
		case inBlock && d.key == name, d.logs == nil && name == "" && d.key == key:
			found = d.value
		case inBlock:
			block.Set(d.key, d.value)
		}
	}
	return found
}

// Set sets a global directive, or with a name one directive of a block. False removes it.
func (f File) Set(key, name string, setting value.Value) error {
	current := f.Get(key, name)
	if _, isBlock := current.(*value.Dict); isBlock {
		return fmt.Errorf("%s is a block: name one of its directives, and give a setting", key)
	}
	if _, isScript := current.(*value.List); isScript || strings.ContainsAny(key+name+value.Str(setting), "\r\n") {
		return fmt.Errorf("only a directive of one line can be set in %s", f.Path)
	}
	if value.Repr(current) == value.Repr(setting) {
		return nil
	}
	if name == "" {
		f.put(func(d directive) bool { return d.logs == nil && d.key == key }, 0, "", key, setting)
		return nil
	}
	if f.Get(key, "") == value.Value(value.False) {
		f.Append(key+" {", "}")
	}
	all := parse(f.Lines())
	end := slices.IndexFunc(all, func(d directive) bool { return d.key == "}" && slices.Contains(d.logs, key) })
	if end < 0 {
		return fmt.Errorf("%s is not the path of a log", key)
	}
	f.put(func(d directive) bool { return slices.Contains(d.logs, key) && d.key == name }, all[end].start, "    ", name, setting)
	return nil
}

// put replaces the directives that match, or else adds one at a line.
func (f File) put(match func(directive) bool, at int, indent, key string, setting value.Value) {
	for _, d := range slices.Backward(parse(f.Lines())) {
		if match(d) {
			at, indent = d.start, textedit.Indent(f.Line(d.start))
			f.Replace(d.start, d.stop)
		}
	}
	if setting == value.Value(value.True) {
		f.Replace(at, at, indent+key)
	} else if setting != value.Value(value.False) {
		f.Replace(at, at, indent+key+" "+value.Str(setting))
	}
}

// Args name one directive and its setting. Embed them.
type Args struct {
	Key     string      `arg:"key" doc:"A global directive, or the log of a block."`
	Value   value.Value `arg:"value" doc:"The directive's setting, or the directive of the block."`
	Setting value.Value `arg:"setting=None" doc:"The setting in the block. True is a bare directive, and False none."`
	Path    string      `arg:"conf_file='/etc/logrotate.conf'" doc:"The main file."`
}

// Wanted returns the directive of the block, or "" for a global one, and the setting.
func (a Args) Wanted() (name string, setting value.Value) {
	if value.IsNone(a.Setting) {
		return "", Setting(a.Value)
	}
	return value.Str(a.Value), Setting(a.Setting)
}
