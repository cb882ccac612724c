package schedule

import (
	"errors"
	"path/filepath"

	"pinch/internal/config"
	"pinch/internal/event"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// File is the part of the schedule that states and functions change. It is Salt's own file.
type File struct {
	// Jobs holds the entries by name.
	Jobs *value.Dict

	c         *minion.Context
	path      string
	whole, as *value.Dict
}

// OpenFile reads the file, as earlier states of a dry run would have left it.
func OpenFile(c *minion.Context) (_ *File, err error) {
	f := &File{c: c, path: filepath.Join(c.Config.Dir, "minion.d", "_schedule.conf")}
	var known bool
	if f.whole, known = system.Expected[*value.Dict](c.Host.Forecast, f.path); !known {
		f.whole, _, err = config.ReadDict(f.path, c.Log)
	}
	f.as, f.Jobs = f.whole.Dict("schedule").Clone(), f.whole.Dict("schedule").DeepCopy()
	return f, err
}

// Changed reports whether Jobs differs from the file.
func (f *File) Changed() bool { return !value.Equal(f.Jobs, f.as) }

func (f *File) content() *value.Dict { return f.whole.Clone().Set("schedule", f.Jobs) }

// Expect is the dry run's twin of Apply.
func (f *File) Expect(forecast *system.Forecast) { system.Expect(forecast, f.path, f.content()) }

// Apply writes the file, and tells "pinch watch" if that runs.
func (f *File) Apply(w system.Writer) error {
	text, err := yaml.Dump(f.content(), yaml.DumpOptions{Flow: yaml.FlowNever, NoAliases: true})
	if err == nil {
		err = files.MakeDirs(w, filepath.Dir(f.path), files.Attrs{})
	}
	if err == nil {
		err = files.Write(w, f.path, files.Text(text), files.Attrs{})
	}
	if err == nil {
		err = event.Send(f.c, event.Reload, nil)
	}
	if errors.Is(err, event.ErrNobody) {
		return nil
	}
	return err
}

// Entry turns the arguments of a state or a function into a job's entry, and checks it.
func Entry(name string, arguments *value.Dict) (*value.Dict, error) {
	entry := value.NewDict()
	for key, v := range arguments.All() {
		switch key := value.Str(key); key {
		case "persist", "offline", "name":
		case "job_args", "job_kwargs":
			entry.Set(key[len("job_"):], v)
		default:
			entry.Set(key, v)
		}
	}
	defaults := value.NewDict().Set("maxrunning", value.Int(1)).Set("name", value.String(name)).Set("enabled", value.True).Set("jid_include", value.True)
	for key, v := range defaults.All() {
		if !entry.Contains(key) {
			entry.Put(key, v)
		}
	}
	_, err := Parse(name, entry)
	return entry, err
}
