package nixsls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/nix/eval"
)

// job is a request under way.
type job struct {
	*Request
	ev       *eval.Evaluator
	exporter *exporter
	// start is where the expression is.
	start diag.Pos
}

// apply calls a function with the variables that it names. Anything else is the result as it is.
func (j *job) apply(top eval.Value) eval.Value {
	if top.TypeOf() != "lambda" {
		return top
	}
	ev, names := j.ev, j.Variables.Variables()
	var signature eval.Signature
	if closure, ok := top.(*eval.Closure); ok {
		signature = ev.Signature(closure)
	}
	if !signature.HasPattern {
		ev.Enter(signature.Pos)
		panic(ev.Errorf("a function must name its arguments").WithHint("write '{ grains, pillar, ... }:'"))
	}
	for _, formal := range ev.Sorted(signature.Formals) {
		if name := ev.Name(formal.Name).Text; !slices.Contains(names, name) && !ev.Bool(formal.Value) {
			ev.Enter(formal.Pos)
			panic(ev.Errorf("there is no argument '%s' here", name).
				WithHint(cmp.Or(diag.DidYouMean(name, names), "there are "+strings.Join(names, ", "))))
		}
	}
	arguments := eval.Fields{}
	for _, name := range names {
		if signature.Ellipsis || signature.Formals.Get(ev.Known(name)) != nil {
			arguments[name] = ev.Lazy(func() eval.Value { return j.argument(name) })
		}
	}
	return ev.Call(top, ev.Record(arguments))
}

func (j *job) argument(name string) eval.Value {
	if name == "salt" && j.Salt != nil {
		return &eval.Builtin{Binary: j.callSalt}
	}
	return toNix(j.ev, j.Variables.Variable(name))
}

func (j *job) callSalt(function, arguments eval.Value) eval.Value {
	ev, name := j.ev, j.ev.String(function).Text
	var args call.Args
	switch data, _ := newExporter(ev, "the arguments of "+name).export(arguments, 0); data := data.(type) {
	case *value.List:
		args.Positional = data.Items
	case *value.Dict:
		args.Keywords = data
	default:
		panic(ev.Errorf("the arguments of %s must be a list or a set, not %s", name, eval.Describe(ev.Force(arguments))).
			WithHint("write salt " + eval.Quote(name) + " [ ... ]"))
	}
	ev.Check(j.Salt.Resolve(name))
	result, err := j.Salt.Call(name, args)
	if err != nil && !strings.Contains(err.Error(), name) {
		err = fmt.Errorf("%s failed: %w", name, err)
	}
	ev.Check(err)
	// A later call may change what this one returned, before Nix reads it.
	return toNix(ev, value.DeepCopy(result))
}
