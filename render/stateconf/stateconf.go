// Package stateconf rewrites the states of an SLS as the renderer of that name does.
package stateconf

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// module is the state module whose arguments are settings.
const module = "stateconf"

// Options say what is added to an SLS.
type Options struct {
	// Goal is the ID of a state that requires all others, or "".
	Goal string
	// Ordered makes each state require the one before it.
	Ordered bool
}

// SLS is the data of one file. It locates a state by its new ID.
type SLS struct {
	Data *value.Dict

	name    string
	locator diag.Locator
	written map[string]string
}

// Rewrite changes data in place. What is malformed stays as it is, for the state compiler to report.
func Rewrite(name string, data *value.Dict, locator diag.Locator, o Options) (*SLS, error) {
	s := &SLS{Data: data, name: name, locator: locator, written: map[string]string{}}
	for _, ids := range []*value.Dict{data, data.Dict("extend")} {
		for id, body := range ids.All() {
			if function, ok := body.(value.String); ok {
				ids.Put(id, value.NewDict().Put(function, value.NewList()))
			}
		}
	}
	s.resolveFiles()
	if o.Ordered {
		if err := s.chain(); err != nil {
			return nil, err
		}
	}
	if o.Goal != "" {
		if data.Has(o.Goal) {
			return nil, diag.Errorf(locator.Locate(o.Goal), "stateconf makes the state '%s' itself", o.Goal).WithHint("its option -G leaves that to you")
		}
		all := value.NewList()
		for _, d := range declarations(data) {
			all.Append(d.reference())
		}
		data.Set(o.Goal, value.NewDict().Set(module+".set", value.NewList(value.NewDict().Set("require", all))))
	}
	s.rename(data.Dict("extend"))
	s.rename(data)
	return s, nil
}

// Locate implements diag.Locator.
func (s *SLS) Locate(path ...string) diag.Pos {
	path = slices.Clone(path)
	for i := range min(len(path), 2) {
		if written, renamed := s.written[path[i]]; renamed {
			path[i] = written
		}
	}
	return s.locator.Locate(path...)
}

// absolute resolves the leading dots of an SLS name. Unlike a plain include, it takes an init.sls for a file beside its folder.
func (s *SLS) absolute(name string) string {
	rest, parts := strings.TrimLeft(name, "."), strings.Split(s.name, ".")
	if up := len(name) - len(rest); up > 0 && up <= len(parts) {
		return strings.Join(append(parts[:len(parts)-up], rest), ".")
	}
	return name
}

func (s *SLS) resolveFiles() {
	resolve := func(v value.Value) value.Value {
		if name, ok := v.(value.String); ok {
			return value.String(s.absolute(string(name)))
		}
		return v
	}
	for _, list := range []string{"include", "exclude"} {
		entries, _ := value.AsSlice(s.Data.Get(list))
		for i, entry := range entries {
			entries[i] = resolve(entry)
			pair, _ := entry.(*value.Dict)
			if key, name, ok := pair.Only(); ok && (list == "include" || value.Str(key) == "sls") {
				pair.Put(key, resolve(name))
			}
		}
	}
}

// fullID turns ".id" into "this.sls::id", and ".other::id" into "this.other::id".
func (s *SLS) fullID(id string) string {
	if file, own, found := strings.Cut(id, "::"); found {
		return s.absolute(file) + "::" + own
	}
	return s.name + "::" + id[1:]
}

func (s *SLS) rename(ids *value.Dict) {
	for _, d := range declarations(ids) {
		for _, target := range d.targets(slices.Concat(requisites(""), requisites("_in"), []string{"use", "use_in"})) {
			if key, id, _ := target.Only(); strings.HasPrefix(value.Str(id), ".") {
				target.Put(key, value.String(s.fullID(value.Str(id))))
			}
		}
		if strings.HasPrefix(d.id, ".") && d.module != module && d.argument("name") == nil {
			d.arguments.Items = slices.Insert(d.arguments.Items, 0, value.Value(value.NewDict().Set("name", value.String(d.id[1:]))))
		}
	}
	for _, key := range ids.Keys() {
		if id := value.Str(key); strings.HasPrefix(id, ".") {
			s.written[s.fullID(id)] = id
			ids.Set(s.fullID(id), ids.Remove(key))
		}
	}
}

// chain makes each state require the one before it, and refuses what would go against that order.
func (s *SLS) chain() error {
	all := declarations(s.Data)
	for i, d := range all {
		fault := func(format string, args ...any) error {
			return diag.At(s.locator.Locate(d.id), fmt.Errorf("with stateconf's option -o, "+format, args...))
		}
		if d.argument("names") != nil {
			return fault("'names' has no order; write a loop")
		}
		for j, other := range all {
			names := func(kinds []string) bool {
				return slices.ContainsFunc(d.targets(kinds), func(target *value.Dict) bool { return value.Equal(target, other.reference()) })
			}
			if j > i && names(requisites("")) || j < i && names(requisites("_in")) {
				return fault("'%s' runs before '%s', and this requisite asks for the opposite", all[min(i, j)].id, all[max(i, j)].id)
			}
		}
		if i == 0 {
			continue
		}
		if required, ok := d.argument("require").(*value.List); ok {
			required.Items = slices.Insert(required.Items, 0, value.Value(all[i-1].reference()))
		} else {
			d.arguments.Append(value.NewDict().Set("require", value.NewList(all[i-1].reference())))
		}
	}
	return nil
}

// Settings returns the arguments of the stateconf states among ids, which are an SLS's own or those under its "extend".
func Settings(ids *value.Dict) *value.Dict {
	all := value.NewDict()
	for _, d := range declarations(ids) {
		if d.module != module {
			continue
		}
		settings := all.Dict(d.id).Clone()
		for _, item := range d.arguments.Items {
			argument, _ := item.(*value.Dict)
			settings.Update(argument)
		}
		all.Set(d.id, settings)
	}
	return all
}
