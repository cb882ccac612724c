// Command nixeval stands in for "nix-instantiate --eval", so that test suites
// written for Nix can run on pinch's evaluator. It is not part of the product.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/nix"
	"pinch/nix/builtins"
	"pinch/nix/eval"
	"pinch/nix/store"
)

type request struct {
	input, attribute, format string
	isExpression, strict     bool
	searchPath               []string
	settings                 eval.Settings
	// arguments are the sources of what a function is called with.
	arguments map[string]string
}

func parse(args []string) (*request, error) {
	r := &request{arguments: map[string]string{}, settings: eval.Settings{Files: eval.Disk{}, Store: store.Discard{}, Log: &diag.Log{}}}
	next := func() (word string) {
		if len(args) > 0 {
			word, args = args[0], args[1:]
		}
		return word
	}
	for len(args) > 0 {
		switch word := next(); word {
		case "--eval", "--eval-only", "--show-trace", "--no-show-trace", "--no-location", "--impure":
		case "--timeout":
			next()
		case "--strict":
			r.strict = true
		case "--json", "--xml", "--parse":
			r.format = word
		case "-E", "--expr":
			r.isExpression = true
		case "-A":
			r.attribute = next()
		case "-I":
			r.searchPath = append(r.searchPath, next())
		case "--max-call-depth":
			r.settings.MaxCallDepth, _ = strconv.Atoi(next())
		case "--option":
			if name := next(); name != "abort-on-warn" {
				return nil, fmt.Errorf("unknown option %s", name)
			}
			r.settings.AbortOnWarn = next() == "true"
		case "--read-write-mode":
			r.settings.Store = restorer{}
		case "--arg":
			r.arguments[next()] = next()
		case "--argstr":
			r.arguments[next()] = eval.Quote(next())
		default:
			if strings.HasPrefix(word, "--") {
				return nil, fmt.Errorf("unknown flag %s", word)
			}
			r.input = word
		}
	}
	return r, nil
}

func (r *request) evaluate(ev *eval.Evaluator) string {
	here, err := os.Getwd()
	ev.Check(err)
	expression := func(text string) *eval.Unit {
		return &eval.Unit{Source: &diag.Source{Name: "«string»", Text: text}, Dir: eval.Path(here)}
	}
	unit := expression(r.input)
	if !r.isExpression {
		file, err := filepath.Abs(r.input)
		ev.Check(err)
		unit = ev.Load(ev.SourceFile(eval.Path(file)))
	}
	run := ev.Compile(unit)
	if r.format == "--parse" {
		return ""
	}
	v := run()
	if len(r.arguments) > 0 {
		fields := eval.Fields{}
		for name, text := range r.arguments {
			fields[name] = ev.Lazy(ev.Compile(expression(text)))
		}
		v = ev.Call(v, ev.Record(fields))
	}
	if r.attribute != "" {
		v = selectPath(ev, v, r.attribute)
	}
	return r.show(ev, v)
}

// selectPath follows names and indexes, which quotes may protect from the dots.
func selectPath(ev *eval.Evaluator, v eval.Value, path string) eval.Value {
	quoted := false
	for _, name := range strings.FieldsFunc(path, func(r rune) bool { quoted = quoted != (r == '"'); return r == '.' && !quoted }) {
		name = strings.Trim(name, `"`)
		if list, ok := v.(*eval.List); ok {
			i, err := strconv.Atoi(name)
			ev.Check(err)
			v = list.Items[i]
		} else if v = ev.Attrs(v).Get(ev.Known(name)); v == nil {
			panic(ev.Errorf("attribute '%s' in selection path '%s' not found", name, path))
		}
		v = ev.Force(v)
	}
	return v
}

func (r *request) show(ev *eval.Evaluator, v eval.Value) string {
	switch {
	case r.format == "--json":
		return builtins.ToJSON(ev, v).Text + "\n"
	case r.format == "--xml":
		return builtins.ToXML(ev, v).Text
	case r.strict:
		ev.ForceDeeply(v)
	}
	return ev.Show(v) + "\n"
}

func main() {
	r, err := parse(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(64)
	}
	r.settings.Log.AddSink(diag.LevelWarning, func(_ diag.Level, text string) { fmt.Fprintln(os.Stderr, text) })
	ev := nix.New(r.settings, strings.Join(append(r.searchPath, os.Getenv("NIX_PATH")), ":"))
	if failure, failed := errors.AsType[*eval.Error](ev.Run(context.Background(), func() { fmt.Print(r.evaluate(ev)) })); failed {
		for _, note := range failure.Notes {
			fmt.Fprintln(os.Stderr, "…", note)
		}
		for _, place := range failure.Trace {
			fmt.Fprintln(os.Stderr, "at", place)
		}
		fmt.Fprintln(os.Stderr, "error:", failure)
		os.Exit(1)
	}
}
