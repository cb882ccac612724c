// Package django renders Django-style templates, with pongo2.
package django

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/flosch/pongo2/v6"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// World is what a template can reach.
type World struct {
	Variables *value.Dict
	// Salt backs the function salt("module.function", ...). It may be nil.
	Salt call.Caller
	// Load finds an included, imported or extended template.
	Load func(name string) (*diag.Source, error)
}

// The library escapes for HTML unless it is told otherwise, once for the process.
var plainText = sync.OnceFunc(func() { pongo2.SetAutoescape(false) })

// Render runs a template.
func Render(source *diag.Source, world World) (text string, err error) {
	plainText()
	l := &loader{load: world.Load, sources: map[string]*diag.Source{}}
	defer func() {
		// The library panics on such things as a division by zero.
		if fault := recover(); fault != nil {
			err = diag.Errorf(source.At(0), "pongo2: %v", fault)
		}
	}()
	template, err := pongo2.NewSet("salt", l).FromString(withSortedLoops(source.Text))
	if err == nil {
		text, err = template.Execute(world.context(source.Text))
	}
	return text, l.place(err, source)
}

var pairLoop = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\{%-?\s*for\s+\w+\s*,\s*\w+\s+in\s[^%]*?)(\s+sorted)?(\s*-?%\})`)
})

// withSortedLoops gives a loop over a dict an order. The library's is random,
// which would change a file on every run.
func withSortedLoops(text string) string { return pairLoop().ReplaceAllString(text, "$1 sorted$3") }

var (
	identifier   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+$`) })
	loadsAnother = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{%-?\s*(include|import|extends|ssi)\s`) })
)

// context converts only the variables that the template may use.
func (w World) context(text string) pongo2.Context {
	context, needsAll := pongo2.Context{}, loadsAnother().MatchString(text)
	for key := range w.Variables.Iterate() {
		if name := value.Str(key); identifier().MatchString(name) && (needsAll || strings.Contains(text, name)) {
			context[name] = toGo(w.Variables.Get(name), 0)
		}
	}
	if w.Salt != nil {
		context["salt"] = func(function string, arguments ...*pongo2.Value) (*pongo2.Value, error) {
			var args call.Args
			for _, argument := range arguments {
				args.Positional = append(args.Positional, fromPongo(argument))
			}
			result, err := w.Salt.Call(function, args)
			return pongo2.AsValue(toGo(result, 0)), err
		}
	}
	return context
}

func toGo(v value.Value, depth int) any {
	if value.IsNone(v) || depth > 64 {
		return nil
	}
	switch v := v.(type) {
	case value.Bool:
		return bool(v)
	case value.Int:
		return int(v)
	case value.Float:
		return float64(v)
	case *value.Dict:
		entries := pongo2.Context{}
		for key, item := range v.All() {
			entries[value.Str(key)] = toGo(item, depth+1)
		}
		return entries
	case *value.List, value.Tuple:
		items := []any{}
		for _, item := range value.Items(v) {
			items = append(items, toGo(item, depth+1))
		}
		return items
	}
	return value.Str(v)
}

func fromPongo(v *pongo2.Value) value.Value {
	switch {
	case v.IsNil():
		return value.None
	case v.IsBool():
		return value.Bool(v.Bool())
	case v.IsInteger():
		return value.Int(v.Integer())
	case v.IsFloat():
		return value.Float(v.Float())
	}
	return value.String(v.String())
}

type loader struct {
	load    func(name string) (*diag.Source, error)
	sources map[string]*diag.Source
	loads   int
	// failure is kept because the library drops the cause.
	failure error
}

func (*loader) Abs(_, name string) string { return name }

func (l *loader) Get(name string) (io.Reader, error) {
	const mostLoads = 1000 // The library follows a cycle of includes until the stack is full.
	source, err := l.load(name)
	if l.loads++; l.loads > mostLoads {
		err = fmt.Errorf("'%s' includes itself, or more than %d templates are included", name, mostLoads)
	}
	if l.failure = err; err != nil {
		return nil, err
	}
	l.sources[name] = source
	return strings.NewReader(withSortedLoops(source.Text)), nil
}

func (l *loader) place(err error, source *diag.Source) error {
	fault, ok := errors.AsType[*pongo2.Error](err)
	if !ok {
		return err
	}
	if included := l.sources[fault.Filename]; included != nil {
		source = included
	}
	cause := fault.OrigError
	if l.failure != nil && fault.Sender == "fromfile" {
		cause = l.failure
	}
	return diag.Errorf(source.AtLine(fault.Line, fault.Column), "pongo2: %w", cause)
}
