package call

import (
	"reflect"
	"strings"

	"pinch/internal/value"
)

// Dynamic makes a Func whose signature is known only at run time, such as one
// in Python. run gets the arguments as they were given.
func Dynamic[C, R any](doc string, signature *Signature, run func(C, Args) (R, error)) *Func[C, R] {
	return &Func[C, R]{Name: signature.function, Doc: doc, Signature: func() *Signature { return signature }, run: func(c C, args Args) (R, error) {
		return run(c, signature.Own(args))
	}}
}

// Own returns args with a copy of the keywords, less the foreign ones.
func (s *Signature) Own(args Args) Args {
	if args.Foreign == nil {
		return args
	}
	own := value.NewDictSized(args.Keywords.Len())
	for key, v := range args.Keywords.All() {
		if name := value.Str(key); s.Param(name) != nil || !args.Foreign(name) {
			own.Put(key, v)
		}
	}
	return Args{Positional: args.Positional, Keywords: own, Fleeting: args.Fleeting}
}

// anyArgs is where Check binds every parameter of a dynamic signature.
type anyArgs struct {
	Any      value.Value
	Keywords *value.Dict
}

// NewSignature returns the signature of parameters that have only a Name and
// perhaps a Default. They are spelled and ordered as in Python, with "*" or
// "*args" before the keyword-only ones.
func NewSignature(function string, params []Param) *Signature {
	s := &Signature{function: function, positional: -1, byName: map[string]int{}, defaults: reflect.ValueOf(anyArgs{})}
	for _, written := range params {
		p := &Param{Name: strings.TrimLeft(written.Name, "*"), Default: written.Default, Type: reflect.TypeFor[value.Value](), field: []int{0}}
		switch {
		case strings.HasPrefix(written.Name, "**"):
			s.VarKeywords, p.Type, p.field = p, reflect.TypeFor[*value.Dict](), []int{1}
		case strings.HasPrefix(written.Name, "*"):
			if s.positional = len(s.Params); p.Name != "" {
				s.VarArgs = p
			}
		default:
			if p.Default == nil {
				s.required = append(s.required, len(s.Params))
			}
			s.byName[p.Name] = len(s.Params)
			s.Params = append(s.Params, p)
		}
	}
	if s.positional < 0 {
		s.positional = len(s.Params)
	}
	return s
}

// Check returns an ArgumentError if args do not fit.
func (s *Signature) Check(args Args) error {
	return s.bind(reflect.New(s.defaults.Type()).Elem(), args)
}
