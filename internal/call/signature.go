package call

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// Field types that mark a parameter. All but Raw go on a blank field.
type (
	// Raw is text that the command line passes on without parsing it.
	Raw string
	// Ignored is a parameter that has no effect in Salt on Linux either.
	Ignored struct{}
	// Unsupported is a parameter that Salt honours and pinch does not. Any
	// value but its default, or None, fails the call.
	Unsupported struct{}
	// Strays is for a "**kwargs" in which Salt drops unknown keywords in
	// silence. Binding drops them too, and Signature.Strays names them so that
	// the caller can warn. With no "**" field an unknown keyword is an error.
	Strays struct{}
	// Order is no parameter. Its tag lists those that come first, where embedded
	// structs would not give Salt's order: `arg:"cwd rev opts"`.
	Order struct{}
)

// Param is one parameter.
type Param struct {
	Name string
	Doc  string
	// Default is nil for a required parameter.
	Default value.Value
	Type    reflect.Type

	field []int
}

// Is reports whether the parameter's field has the type T.
func Is[T any](p *Param) bool { return p != nil && p.Type == reflect.TypeFor[T]() }

// Signature is the parameters of a function.
type Signature struct {
	Params []*Param
	// VarArgs and VarKeywords are the "*" and "**" parameters, or nil.
	VarArgs, VarKeywords *Param

	function   string
	positional int // the parameters after these are keyword-only
	byName     map[string]int
	required   []int
	defaults   reflect.Value
	// keywordsNeed is from the "needs" tag of the "**" field: extra keywords
	// are strays unless this argument is given too.
	keywordsNeed string
	// first is from the tag of an Order field.
	first []string
}

// signatureOf panics on a malformed struct: a test reads every declaration.
func signatureOf(function string, args reflect.Type) *Signature {
	s := &Signature{function: function, positional: -1, byName: map[string]int{}, defaults: reflect.New(args).Elem()}
	s.addFields(args, nil)
	s.reorder()
	if s.positional < 0 {
		s.positional = len(s.Params)
	}
	return s
}

func (s *Signature) addFields(args reflect.Type, path []int) {
	for i := range args.NumField() {
		field, index := args.Field(i), append(slices.Clip(path), i)
		tag, tagged := field.Tag.Lookup("arg")
		if !tagged {
			if field.Anonymous {
				s.addFields(field.Type, index)
				// An embedded struct's tag can give one of its parameters another default: `default:"template='jinja'"`.
				if name, literal, ok := strings.Cut(field.Tag.Get("default"), "="); ok {
					s.setDefault(s.Param(name), parseDefault(literal))
				}
			}
			continue
		}
		if field.Type == reflect.TypeFor[Order]() {
			s.first = strings.Fields(tag)
			continue
		}
		name, literal, optional := strings.Cut(tag, "=")
		p := &Param{Name: strings.TrimLeft(name, "*"), Doc: field.Tag.Get("doc"), Type: field.Type, field: index}
		switch {
		case strings.HasPrefix(name, "**"):
			s.VarKeywords, s.keywordsNeed = p, field.Tag.Get("needs")
		case strings.HasPrefix(name, "*"):
			s.VarArgs, s.positional = p, len(s.Params)
		case optional:
			p.Default = parseDefault(literal)
			s.add(p)
		default:
			s.required = append(s.required, len(s.Params))
			s.add(p)
		}
	}
}

func (s *Signature) reorder() {
	if s.first == nil {
		return
	}
	rest := s.Params
	s.Params, s.required = nil, nil
	for _, name := range s.first {
		s.Params = append(s.Params, rest[slices.IndexFunc(rest, func(p *Param) bool { return p.Name == name })])
	}
	s.Params = append(s.Params, slices.DeleteFunc(rest, func(p *Param) bool { return slices.Contains(s.first, p.Name) })...)
	for i, p := range s.Params {
		if s.byName[p.Name] = i; p.Default == nil {
			s.required = append(s.required, i)
		}
	}
}

func (s *Signature) add(p *Param) {
	if s.Param(p.Name) != nil {
		panic(fmt.Sprintf("%s declares '%s' twice", s.function, p.Name))
	}
	s.byName[p.Name] = len(s.Params)
	s.Params = append(s.Params, p)
	s.setDefault(p, p.Default)
}

func (s *Signature) setDefault(p *Param, v value.Value) {
	if p.Default = v; !value.IsNone(v) {
		if err := s.set(s.defaults, p, p.Default); err != nil {
			panic(err)
		}
	}
}

// parseDefault reads None, True, False, a number, or text with or without quotes.
func parseDefault(literal string) value.Value {
	switch literal {
	case "None":
		return value.None
	case "True":
		return value.True
	case "False":
		return value.False
	}
	if len(literal) >= 2 && literal[0] == '\'' {
		return value.String(literal[1 : len(literal)-1])
	}
	if n, ok := value.ParseInt(literal, 10); ok {
		return n
	}
	if f, err := strconv.ParseFloat(literal, 64); err == nil {
		return value.Float(f)
	}
	return value.String(literal)
}

// Param returns the parameter of that name, or nil.
func (s *Signature) Param(name string) *Param {
	if i, ok := s.byName[name]; ok {
		return s.Params[i]
	}
	return nil
}

// ParamAt returns the parameter that takes the positional argument i, or nil.
func (s *Signature) ParamAt(i int) *Param {
	if i < s.positional {
		return s.Params[i]
	}
	return s.VarArgs
}

// Names returns the names of the parameters, in order.
func (s *Signature) Names() []string {
	names := make([]string, len(s.Params))
	for i, p := range s.Params {
		names[i] = p.Name
	}
	return names
}

// Strays returns the keywords that the function would not use.
func (s *Signature) Strays(keywords *value.Dict) []string {
	if s.VarKeywords != nil && !Is[Strays](s.VarKeywords) && (s.keywordsNeed == "" || value.Truth(keywords.Get(s.keywordsNeed))) {
		return nil
	}
	var strays []string
	for key := range keywords.Iterate() {
		if name := value.Str(key); s.Param(name) == nil {
			strays = append(strays, name)
		}
	}
	return strays
}

// String spells the parameters as Python would.
func (s *Signature) String() string {
	var parts []string
	for _, p := range s.Params {
		if p.Default == nil {
			parts = append(parts, p.Name)
		} else {
			parts = append(parts, p.Name+"="+value.Repr(p.Default))
		}
	}
	if s.VarArgs != nil {
		parts = slices.Insert(parts, s.positional, "*"+s.VarArgs.Name)
	}
	if s.VarKeywords != nil {
		parts = append(parts, "**"+s.VarKeywords.Name)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
