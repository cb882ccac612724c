package extension

import (
	"errors"
	"slices"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/python"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// caller is the Go side of one call into Python.
type caller struct {
	*Tree
	c *minion.Context
	// running and low are the state that is being run, if one is.
	running *state.Context
	low     *value.Dict
}

func (k *caller) Setting() (*system.Host, string) { return k.c.Host, k.c.Saltenv }

func (k *caller) ViewName(d *value.Dict) string {
	switch d {
	case k.c.Grains:
		return "grains"
	case k.c.Opts:
		return "opts"
	}
	return ""
}

func (k *caller) View(name string) (*value.Dict, error) {
	switch name {
	case "grains":
		return k.c.Grains, nil
	case "opts":
		return k.c.Opts, nil
	case "pillar":
		return k.c.Pillar()
	}
	if k.low == nil {
		k.low = value.NewDict()
	}
	return k.low, nil
}

func (t *Tree) Source(name string) *diag.Source {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sources[name]
}

// hand returns a file's name and text for Python, and keeps it for errors.
func (t *Tree) hand(source *diag.Source) (name, text value.Value) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sources[source.Name] = source
	return value.String(source.Name), value.Bytes(source.Text)
}

func (t *Tree) open(k *caller) (*python.Session, error) {
	session, err := t.python.Open(k)
	if err != nil {
		return nil, err
	}
	return session, t.reconnect(k.c)
}

// request runs the user's Python, which may change the host in any way.
func (k *caller) request(ask func(*python.Session) (value.Value, error)) (value.Value, error) {
	session, err := k.open(k)
	if err != nil {
		return nil, err
	}
	return system.Write(k.c.Host, func(system.Writer) (value.Value, error) { return ask(session) })
}

// callAs makes a request whose first arguments name a function.
func (k *caller) callAs(request string, f *function, arguments ...value.Value) (value.Value, error) {
	result, err := k.request(func(s *python.Session) (value.Value, error) {
		return s.Request(request, slices.Concat([]value.Value{value.Int(f.number), value.String(f.attribute)}, arguments)...)
	})
	return result, diag.At(f.pos(), err)
}

// call calls a function. variables, which may be nil, become globals of its module.
func (k *caller) call(name string, f *function, args call.Args, variables *value.Dict) (value.Value, error) {
	answer, err := k.request(func(s *python.Session) (value.Value, error) {
		packed, err := s.Pack(value.Tuple{value.Tuple(args.Positional), args.Keywords})
		if err != nil {
			return nil, err
		}
		return s.Request("call", value.Int(f.number), value.String(f.attribute), packed, variables)
	})
	// One with no place comes from the call itself.
	if raised, ok := err.(*python.Exception); ok && raised.Class == "TypeError" { //nolint:errorlint // See above.
		if misfit := call.NewSignature(name, f.params).Check(args); misfit != nil {
			return nil, misfit
		}
	}
	if err != nil {
		return nil, diag.At(f.pos(), err)
	}
	parts := value.Items(answer)
	if changed, ok := parts[1].(*value.List); ok {
		overwrite(flatten(args), changed.Items)
	}
	if retcode, _ := value.AsInt(parts[2]); retcode != 0 {
		k.c.SetRetcode(int(retcode))
	}
	return parts[0], nil
}

func flatten(args call.Args) []value.Value {
	all := slices.Clone(args.Positional)
	for _, v := range args.Keywords.All() {
		all = append(all, v)
	}
	return all
}

// overwrite gives the caller's lists and dicts what Python did to its copies.
func overwrite(originals, changed []value.Value) {
	for i, original := range originals {
		if list, ok := original.(*value.List); ok {
			list.Items = value.Items(changed[i])
		}
		dict, isDict := original.(*value.Dict)
		if now, ok := changed[i].(*value.Dict); ok && isDict && now != dict {
			dict.Clear()
			dict.Update(now)
		}
	}
}

// Call calls "module.function" of any kind. The error is a call.NotFoundError if there is none.
func (t *Tree) Call(c *minion.Context, kind Kind, name string, args call.Args) (value.Value, error) {
	f, err := t.lookup(c, kind, name)
	if err != nil {
		return nil, err
	}
	return (&caller{Tree: t, c: c}).call(name, f, args, nil)
}

// Resolve returns nil if Call would find the function.
func (t *Tree) Resolve(c *minion.Context, kind Kind, name string) error {
	_, err := t.lookup(c, kind, name)
	return err
}

// current returns the function as it is now: modules may have been reloaded since a run was compiled.
func (t *Tree) current(c *minion.Context, name string, f *function) (*function, error) {
	if slices.Contains(t.folder(c, f.kind).modules, f.module) {
		return f, nil
	}
	return t.lookup(c, f.kind, name)
}

func (t *Tree) executionFunction(name string, f *function) *minion.Function {
	return call.Dynamic(f.doc, call.NewSignature(name, f.params), func(c *minion.Context, args call.Args) (value.Value, error) {
		now, err := t.current(c, name, f)
		if err != nil {
			return nil, err
		}
		return (&caller{Tree: t, c: c}).call(name, now, args, nil)
	})
}

// needing names the file that needs Python, if the host has none.
func needing(file string, err error) error {
	if _, ok := errors.AsType[*python.NoInterpreterError](err); ok {
		return diag.Errorf(diag.Pos{}, "cannot run %s: %w", file, err)
	}
	return err
}
