package builtins

import (
	"slices"
	"strings"

	"pinch/nix/eval"
	"pinch/nix/store"
)

func (l *library) defineContexts() {
	l.unary("hasContext", func(s value) value { return eval.Bool(l.String(s).Context != nil) })
	l.unary("getContext", l.getContext)
	l.binary("appendContext", l.appendContext)
	l.unary("unsafeDiscardStringContext", func(s value) value { return eval.NewString(l.Coerce(s, eval.CopyPaths).Text) })
	l.unary("unsafeDiscardOutputDependency", l.discardOutputDependency)
	l.unary("addDrvOutputDependencies", l.addOutputDependencies)
}

func (l *library) getContext(s value) value {
	byPath, outputs := map[string]eval.Fields{}, map[string][]string{}
	for _, need := range l.String(s).Context.Needs() {
		if byPath[need.Path] == nil {
			byPath[need.Path] = eval.Fields{}
		}
		switch fields := byPath[need.Path]; {
		case need.AllOutputs:
			fields["allOutputs"] = eval.Bool(true)
		case need.Output == "":
			fields["path"] = eval.Bool(true)
		default:
			outputs[need.Path] = append(outputs[need.Path], need.Output)
			fields["outputs"] = eval.StringList(outputs[need.Path]...)
		}
	}
	result := eval.Fields{}
	for path, fields := range byPath {
		result[path] = l.Record(fields)
	}
	return l.Record(result)
}

// flag returns an optional Boolean attribute.
func (l *library) flag(set *eval.Attrs, name string) bool {
	v := l.field(set, name)
	return v != nil && l.Bool(v)
}

func (l *library) appendContext(text, context value) value {
	s := l.String(text)
	needs := slices.Clone(s.Context.Needs())
	for _, attr := range l.Attrs(context).Items {
		path, kinds := l.Name(attr.Name).Text, l.Attrs(attr.Value)
		if path == "" || store.Holder(path) != path {
			panic(l.Errorf("the context key '%s' is not a store path", path))
		}
		if l.flag(kinds, "path") {
			needs = append(needs, eval.Need{Path: path})
		}
		if l.flag(kinds, "allOutputs") {
			needs = append(needs, eval.Need{Path: l.derivationPath(path), AllOutputs: true})
		}
		if outputs := l.field(kinds, "outputs"); outputs != nil {
			for _, output := range l.List(outputs) {
				needs = append(needs, eval.Need{Path: l.derivationPath(path), Output: l.Text(output)})
			}
		}
	}
	return &eval.String{Text: s.Text, Context: eval.NewContext(needs...)}
}

func (l *library) derivationPath(path string) string {
	if !strings.HasSuffix(path, ".drv") {
		panic(l.Errorf("the path '%s' is not a derivation", path))
	}
	return path
}

func (l *library) discardOutputDependency(text value) value {
	s := l.Coerce(text, eval.CopyPaths)
	needs := slices.Clone(s.Context.Needs())
	for i := range needs {
		needs[i].AllOutputs = false
	}
	return &eval.String{Text: s.Text, Context: eval.NewContext(needs...)}
}

func (l *library) addOutputDependencies(text value) value {
	s := l.Coerce(text, eval.CopyPaths)
	needs := s.Context.Needs()
	if len(needs) != 1 {
		panic(l.Errorf("the context of the string '%s' must have exactly one element, but has %d", s.Text, len(needs)))
	}
	if needs[0].Output != "" {
		panic(l.Errorf("addDrvOutputDependencies takes a derivation, not its output '%s'", needs[0].Output))
	}
	return &eval.String{Text: s.Text, Context: eval.NewContext(eval.Need{Path: l.derivationPath(needs[0].Path), AllOutputs: true})}
}
