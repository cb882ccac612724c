package grains

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/nested"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// Store writes top-level grains to the file "grains", and then to live. With
// destructive, a grain whose value is None is removed.
func Store(w system.Writer, c *config.Config, live, changes *value.Dict, destructive bool) error {
	stored, _, err := config.ReadDict(StaticFile(c), nil)
	if err != nil {
		return err
	}
	apply := func(to *value.Dict) *value.Dict {
		for name, v := range changes.All() {
			if to.Put(name, v); destructive && value.IsNone(v) {
				to.Remove(name)
			}
		}
		return to
	}
	text, err := yaml.Dump(apply(stored), yaml.DumpOptions{Flow: yaml.FlowNever, NoAliases: true})
	if err == nil {
		err = files.MakeDirs(w, filepath.Dir(StaticFile(c)), files.Attrs{})
	}
	if err == nil {
		err = files.Write(w, StaticFile(c), files.Text(text), files.Attrs{})
	}
	if err == nil {
		apply(live)
	}
	return err
}

// Assignment sets the grain at a path.
type Assignment struct {
	Path, Delimiter string
	Value           value.Value
	// Force replaces a list or a dict, or a single value by one.
	Force bool
	// Destructive removes the key when Value is None.
	Destructive bool
}

func isCollection(v value.Value) bool {
	_, isDict := v.(*value.Dict)
	_, isList := v.(*value.List)
	return isDict || isList
}

func refusal(format string, args ...any) error {
	return fmt.Errorf(format+" Use 'force=True' to overwrite.", args...)
}

// Changes returns the top-level grain as it would be, or nil if it is so already.
func (a Assignment) Changes(grains *value.Dict) (*value.Dict, error) {
	old := nested.Get(grains, a.Path, a.Delimiter)
	switch {
	case old != nil && value.Equal(old, a.Value) && !a.removes():
		return nil, nil
	case a.Force || value.IsNone(old):
	case isCollection(old):
		return nil, refusal("The key '%s' exists but is a dict or a list.", a.Path)
	case isCollection(a.Value):
		return nil, refusal("The key '%s' exists and the given value is a dict or a list.", a.Path)
	}
	steps := strings.Split(a.Path, a.Delimiter)
	top, err := a.within(value.DeepCopy(grains.Get(steps[0])), steps, 1)
	return value.NewDict().Set(steps[0], top), err
}

func (a Assignment) removes() bool { return a.Destructive && value.IsNone(a.Value) }

// within returns holder, which the first depth steps lead to, with the rest assigned.
func (a Assignment) within(holder value.Value, steps []string, depth int) (value.Value, error) {
	if depth == len(steps) {
		return a.Value, nil
	}
	key := steps[depth]
	child, err := a.within(nested.Get(holder, key, a.Delimiter), steps, depth+1)
	switch holder := holder.(type) {
	case *value.Dict:
		if holder.Set(key, child); a.removes() && depth == len(steps)-1 {
			holder.Delete(key)
		}
		return holder, err
	case *value.List:
		i := slices.IndexFunc(holder.Items, func(item value.Value) bool {
			dict, _ := item.(*value.Dict)
			return dict.Has(key) || item == value.Value(value.String(key))
		})
		if i < 0 {
			holder.Append(value.NewDict().Set(key, child))
		} else {
			dict, _ := holder.Items[i].(*value.Dict)
			holder.Items[i] = dict.Clone().Set(key, child)
		}
		return holder, err
	}
	if holder != nil && !a.Force && holder != value.Value(value.String(key)) {
		return nil, refusal("The key '%s' value is '%s', which is different from the provided key '%s'.",
			strings.Join(steps[:depth], a.Delimiter), value.Str(holder), key)
	}
	return value.NewDict().Set(key, child), err
}
