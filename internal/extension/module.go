package extension

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/python"
	"pinch/internal/value"
)

// module is one file, or one package.
type module struct {
	kind      Kind
	name      string
	isPackage bool
	source    *diag.Source
	claims    claims
	// unreadable is why the source is empty.
	unreadable error
	// As in Salt, a module loads once for the pillar and once for the run,
	// since its __virtual__ may depend on the pillar. Tree.mu guards both.
	early, late slot
	warned      atomic.Bool
}

// slot holds one load of a module.
type slot struct {
	number int
	loaded *instance
}

// instance is what came of loading a module.
type instance struct {
	*module
	number    int
	names     []string
	functions map[string]*function
	// order holds the names of the functions, as Python lists them.
	order []string
	// err is why it did not load. declined says that the module chose so.
	err      error
	declined bool
	// A failure holds until the host changes, or another context asks.
	generation uint64
	context    *minion.Context
	// initialised says that a state module's mod_init has returned True.
	initialised atomic.Bool
}

// function is one function of an instance.
type function struct {
	*instance
	attribute, doc string
	line           int
	params         []call.Param
}

func readModule(kind Kind, name string, file *fileserver.File, isPackage bool) *module {
	m := &module{kind: kind, name: name, isPackage: isPackage}
	if m.source, m.unreadable = readSource(file); m.unreadable != nil {
		m.source = &diag.Source{Name: file.Name()}
	}
	m.claims = readClaims(m.source.Text)
	return m
}

func (m *module) mayBe(name string) bool {
	return m.name == name || slices.Contains(m.claims.names, name)
}

// load returns the module's instance for a context. With retry, one that failed is tried again if that may help.
func (t *Tree) load(c *minion.Context, m *module, retry bool) *instance {
	t.mu.Lock()
	s := &m.late
	if c.Early && !m.kind.traits().single {
		s = &m.early
	}
	if s.number == 0 {
		t.numbered = append(t.numbered, m)
		s.number = len(t.numbered)
	}
	number, known := s.number, s.loaded
	t.mu.Unlock()
	if known != nil && (known.err == nil || !retry || known.generation == c.Host.Generation() && known.context == c) {
		return known
	}
	loaded := &instance{module: m, number: number, context: c}
	settled := loaded.fill(t, c)
	if loaded.generation = c.Host.Generation(); settled {
		t.mu.Lock()
		s.loaded = loaded
		t.mu.Unlock()
	}
	return loaded
}

// fill asks Python to load the module. It reports whether the outcome is worth keeping.
func (i *instance) fill(t *Tree, c *minion.Context) (settled bool) {
	if i.err = i.unreadable; i.err != nil {
		return true
	}
	var answer value.Value
	session, err := t.open(&caller{Tree: t, c: c})
	if err == nil {
		answer, err = session.RequestAlone("load", value.Int(i.number))
	}
	if i.err = err; err != nil {
		return c.Host.Context.Err() == nil
	}
	verdict, details := value.Str(value.Items(answer)[0]), value.Items(answer)[1]
	switch verdict {
	case "loading":
		i.err, i.declined = errors.New("it asked for its own functions before it had loaded"), true
		return false
	case "declined":
		i.err, i.declined = errors.New(value.Str(details)), true
		c.Log.Debugf("%v", i.failure())
		return true
	}
	i.names, i.functions = value.Strings(value.Items(details)[0]), map[string]*function{}
	for _, described := range value.Items(value.Items(details)[1]) {
		i.add(value.Items(described))
	}
	return true
}

// add reads a name, an attribute, a docstring, a line and the parameters.
func (i *instance) add(described []value.Value) {
	line, _ := value.AsInt(described[3])
	f := &function{instance: i, attribute: value.Str(described[1]), doc: value.Str(described[2]), line: int(line)}
	for _, param := range value.Items(described[4]) {
		parts := append(slices.Clip(value.Items(param)), nil)
		f.params = append(f.params, call.Param{Name: value.Str(parts[0]), Default: parts[1]})
	}
	i.functions[value.Str(described[0])] = f
	i.order = append(i.order, value.Str(described[0]))
}

// failure says why the module did not load. It has no excerpt, since it becomes part of an error that has its own.
func (i *instance) failure() error {
	placed, ok := errors.AsType[*diag.Error](i.err)
	switch {
	case !ok || placed.Pos.Source == nil:
		return fmt.Errorf("%s did not load: %w", i.source.Name, i.err)
	case placed.Pos.Source.Name == i.source.Name:
		return fmt.Errorf("%s did not load: %w", placed.Pos, placed.Err)
	}
	return fmt.Errorf("%s did not load: %s: %w", i.source.Name, placed.Pos, placed.Err)
}

func (f *function) pos() diag.Pos { return python.Position(f.source, f.line, 0) }

// candidates yields the instances that may go by a name, and loads each only as it is reached.
func (t *Tree) candidates(c *minion.Context, kind Kind, name string, builtIn bool, yield func(*instance) bool) {
	modules := t.folder(c, kind).modules
	if len(modules) == 0 {
		return
	}
	ranks := []func(*module) bool{
		func(m *module) bool { return m.name == name },
		func(m *module) bool { return m.name != name && m.mayBe(name) },
		func(m *module) bool { return !m.mayBe(name) && m.claims.computed && !builtIn },
	}
	for _, ranked := range ranks {
		for _, m := range modules {
			if !ranked(m) {
				continue
			}
			loaded := t.load(c, m, !builtIn)
			if builtIn && loaded.err != nil && !loaded.declined && !m.warned.Swap(true) {
				c.Log.Warnf("pinch uses its own '%s', not the tree's, since %v", name, loaded.failure())
			}
			if !yield(loaded) {
				return
			}
		}
	}
}

// find returns "module.function", or nil. builtIn says that pinch has a module of that name.
func (t *Tree) find(c *minion.Context, kind Kind, name string, builtIn bool) (found *function) {
	module, short, _ := strings.Cut(name, ".")
	t.candidates(c, kind, module, builtIn, func(i *instance) bool {
		if slices.Contains(i.names, module) {
			found = i.functions[short]
		}
		return found == nil
	})
	return found
}

// names returns the full names of a module's functions.
func (t *Tree) names(c *minion.Context, kind Kind, module string, builtIn bool) (names []string) {
	t.candidates(c, kind, module, builtIn, func(i *instance) bool {
		if slices.Contains(i.names, module) {
			for _, short := range i.order {
				names = append(names, module+"."+short)
			}
		}
		return true
	})
	return names
}

// all loads every module of a kind.
func (t *Tree) all(c *minion.Context, kind Kind) (instances []*instance) {
	for _, m := range t.folder(c, kind).modules {
		instances = append(instances, t.load(c, m, false))
	}
	return instances
}

// explain says why the files that may be a module are not, or is "". It loads only those.
func (t *Tree) explain(c *minion.Context, kind Kind, name string) string {
	f := t.folder(c, kind)
	var reasons, others []string
	for _, m := range f.modules {
		if others = append(append(others, m.name), m.claims.names...); !m.mayBe(name) {
			continue
		}
		switch i := t.load(c, m, false); {
		case i.err != nil:
			reasons = append(reasons, i.failure().Error())
		case m.name == name && !slices.Contains(i.names, name):
			reasons = append(reasons, fmt.Sprintf("%s calls itself '%s'", m.source.Name, i.names[0]))
		}
	}
	if f.err != nil {
		reasons = append(reasons, f.err.Error())
	}
	if len(reasons) == 0 && !slices.Contains(others, name) {
		return diag.DidYouMean(name, others)
	}
	return strings.Join(reasons, "\n")
}

// lookup is find for the kinds of which pinch has no modules, with an error for what is missing.
func (t *Tree) lookup(c *minion.Context, kind Kind, name string) (*function, error) {
	if f := t.find(c, kind, name, false); f != nil {
		return f, nil
	}
	module, _, _ := strings.Cut(name, ".")
	return nil, &call.NotFoundError{Kind: kind.traits().noun, Name: name, Hint: t.explain(c, kind, module)}
}
