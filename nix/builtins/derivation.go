package builtins

import (
	"slices"
	"strings"

	"pinch/nix/eval"
	"pinch/nix/store"
)

func (l *library) defineDerivations() {
	l.unary("derivation", l.derivation)
	l.unary("derivationStrict", l.derivationStrict)
}

// derivation gives one set for each output. Only their paths need the recipe.
func (l *library) derivation(attributes value) value {
	given, names := l.Attrs(attributes), []value{eval.NewString("out")}
	if outputs := l.field(given, "outputs"); outputs != nil {
		names = l.nonEmpty("derivation", outputs)
	}
	strict := l.Lazy(func() value { return l.derivationStrict(given) })
	pathOf := func(name string) value {
		return l.Lazy(func() value { return l.Require(l.Attrs(strict), l.Intern(name)) })
	}
	shared, all := eval.Fields{}, make([]value, len(names))
	for i, name := range slices.Backward(names) {
		all[i] = &eval.Attrs{}
		shared[l.Text(name)] = all[i]
	}
	shared["all"], shared["drvAttrs"], shared["drvPath"], shared["type"] = eval.NewList(all...), given, pathOf("drvPath"), eval.NewString("derivation")
	common := given.Update(l.Record(shared))
	for i, name := range names {
		*all[i].(*eval.Attrs) = *common.Update(l.Record(eval.Fields{"outputName": name, "outPath": pathOf(l.Text(name))}))
	}
	return all[0]
}

// recipe is a derivation that is being read from its attributes.
type recipe struct {
	*library
	store.Derivation
	given *eval.Attrs
	needs []eval.Need
	// structured attributes reach the builder as one JSON document.
	structured bool
}

func (l *library) derivationStrict(attributes value) value {
	r := &recipe{library: l, given: l.Attrs(attributes)}
	d := &r.Derivation
	d.Name, r.structured = l.Text(l.Require(r.given, eval.SymName)), l.flag(r.given, "__structuredAttrs")
	d.Env, d.Outputs, d.Inputs = map[string]string{}, map[string]string{}, map[*store.Derivation][]string{}
	if strings.HasSuffix(d.Name, ".drv") {
		panic(l.Errorf("derivation names are not allowed to end in '.drv'"))
	}
	r.readEnvironment()
	r.readOutputs()
	if d.Builder, d.System = r.setting("builder"), r.setting("system"); d.Builder == "" || d.System == "" {
		panic(l.Errorf("the derivation '%s' needs the attributes 'builder' and 'system'", d.Name))
	}
	r.readOutputHash()
	r.readInputs()
	l.Check(d.Finish())
	l.AddText(d.Name+".drv", d.Text, d.References)
	l.derivations[d.Path], l.references[d.Path] = d, d.References

	paths := eval.Fields{"drvPath": &eval.String{Text: d.Path, Context: eval.NewContext(eval.Need{Path: d.Path, AllOutputs: true})}}
	for output, path := range d.Outputs {
		paths[output] = &eval.String{Text: path, Context: eval.NewContext(eval.Need{Path: d.Path, Output: output})}
	}
	return l.Record(paths)
}

// use notes what a string needs, and returns its text.
func (r *recipe) use(s *eval.String) string {
	r.needs = append(r.needs, s.Context.Needs()...)
	return s.Text
}

func (r *recipe) readEnvironment() {
	ignoreNulls, kept := r.flag(r.given, "__ignoreNulls"), eval.EmptyAttrs(len(r.given.Items))
	var members []string
	for _, attr := range r.Sorted(r.given) {
		r.Enter(attr.Pos)
		switch name := r.library.Name(attr.Name); {
		case name.Text == "__ignoreNulls", name.Text == "__structuredAttrs" && r.structured, ignoreNulls && r.Force(attr.Value) == value(eval.Null):
		case (name.Text == "__contentAddressed" || name.Text == "__impure") && r.Bool(attr.Value):
			panic(r.Errorf("%s is an experimental feature of Nix, which pinch does not have", name.Text))
		case name.Text == "args":
			for _, arg := range r.List(attr.Value) {
				r.Args = append(r.Args, r.use(r.Coerce(arg, eval.CopyPaths|eval.Loosely)))
			}
		case r.structured:
			members = append(members, ToJSON(r.Evaluator, name).Text+":"+r.use(ToJSON(r.Evaluator, attr.Value)))
			kept.Items = append(kept.Items, attr)
		default:
			r.Env[name.Text] = r.use(r.Coerce(attr.Value, eval.CopyPaths|eval.Loosely))
			kept.Items = append(kept.Items, attr)
		}
		r.Leave()
	}
	if r.given = eval.NewAttrs(kept.Items); r.structured {
		r.Env["__json"] = "{" + strings.Join(members, ",") + "}"
	}
}

// setting returns an attribute that Nix itself reads, or "".
func (r *recipe) setting(name string) string {
	if v := r.field(r.given, name); v != nil && r.structured {
		return r.String(v).Text
	}
	return r.Env[name]
}

func (r *recipe) readOutputs() {
	var names []string
	switch outputs := r.field(r.given, "outputs"); {
	case outputs == nil:
		names = []string{"out"}
	case r.structured:
		for _, output := range r.List(outputs) {
			names = append(names, r.library.Text(output))
		}
	default:
		names = strings.Fields(r.Env["outputs"])
	}
	if len(names) == 0 {
		panic(r.Errorf("a derivation cannot have an empty set of outputs"))
	}
	for _, name := range names {
		if _, repeated := r.Outputs[name]; repeated || name == "drvPath" {
			panic(r.Errorf("the derivation output '%s' is a duplicate, or its name is reserved", name))
		}
		r.Outputs[name] = ""
	}
}

func (r *recipe) readOutputHash() {
	switch mode := r.setting("outputHashMode"); {
	case mode == "flat", r.field(r.given, "outputHashMode") == nil:
		r.OutputMethod = store.Flat
	case mode == "recursive", mode == "nar":
		r.OutputMethod = store.Recursive
	default:
		panic(r.Errorf("invalid value '%s' for the attribute 'outputHashMode'", mode))
	}
	if r.field(r.given, "outputHash") == nil {
		return
	}
	if _, hasOut := r.Outputs["out"]; !hasOut || len(r.Outputs) > 1 {
		panic(r.Errorf("a fixed-output derivation can only have the output 'out'"))
	}
	r.OutputHash = new(r.expectedHash(r.setting("outputHash"), r.setting("outputHashAlgo")))
}

func (r *recipe) readInputs() {
	inClosure := map[string]bool{}
	for _, need := range eval.NewContext(r.needs...).Needs() {
		switch {
		case need.AllOutputs:
			r.needClosure(need.Path, inClosure)
		case need.Output != "":
			r.needOutput(need.Path, need.Output)
		default:
			r.Sources = append(r.Sources, need.Path)
		}
	}
}

func (r *recipe) needOutput(path, output string) {
	input := r.derivations[path]
	if input == nil {
		panic(r.Errorf("the derivation '%s' was not made by this evaluation, so it cannot be an input", path))
	}
	r.Inputs[input] = append(r.Inputs[input], output)
}

func (r *recipe) needClosure(path string, seen map[string]bool) {
	if seen[path] {
		return
	}
	seen[path], r.Sources = true, append(r.Sources, path)
	if input := r.derivations[path]; input != nil {
		for output := range input.Outputs {
			r.needOutput(path, output)
		}
	}
	for _, reference := range r.references[path] {
		r.needClosure(reference, seen)
	}
}
