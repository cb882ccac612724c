package call

import (
	"fmt"
	"reflect"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// ArgumentError says that a call does not fit the function's signature.
type ArgumentError struct {
	// Argument is the name of the argument at fault, if one is.
	Argument string
	Message  string
}

func (e *ArgumentError) Error() string { return e.Message }

// BadArgument returns an ArgumentError. A state's error then points at the
// line of that argument.
func BadArgument(argument, format string, args ...any) error {
	return &ArgumentError{argument, fmt.Sprintf(format, args...)}
}

// Unknown returns the error for a keyword that the function does not take.
// The suggestion may also come from others.
func (s *Signature) Unknown(keyword string, others ...string) error {
	message := fmt.Sprintf("%s has no argument '%s'", s.function, keyword)
	if hint := diag.DidYouMean(keyword, append(s.Names(), others...)); hint != "" {
		message += "; " + hint
	}
	return &ArgumentError{keyword, message}
}

func (s *Signature) bind(target reflect.Value, args Args) error {
	target.Set(s.defaults)
	named := min(len(args.Positional), s.positional)
	for i, v := range args.Positional[:named] {
		if err := s.set(target, s.Params[i], v); err != nil {
			return err
		}
	}
	if rest := args.Positional[named:]; len(rest) > 0 {
		if s.VarArgs == nil {
			return BadArgument("", "%s takes at most %d positional arguments, not %d", s.function, s.positional, len(args.Positional))
		}
		if err := s.set(target, s.VarArgs, value.Tuple(rest)); err != nil {
			return err
		}
	}
	if err := s.bindKeywords(target, args, named); err != nil {
		return err
	}
	for _, i := range s.required {
		if name := s.Params[i].Name; i >= named && !args.Keywords.Has(name) {
			return s.lacks(name)
		}
	}
	return nil
}

func (s *Signature) bindKeywords(target reflect.Value, args Args, taken int) error {
	var extra *value.Dict
	if Is[*value.Dict](s.VarKeywords) {
		extra = value.NewDict()
		target.FieldByIndex(s.VarKeywords.field).Set(reflect.ValueOf(extra))
	}
	for key, v := range args.Keywords.All() {
		name := value.Str(key)
		i, declared := s.byName[name]
		switch {
		case declared && i < taken:
			return BadArgument(name, "%s got two values for the argument '%s'", s.function, name)
		case declared:
			if err := s.set(target, s.Params[i], v); err != nil {
				return err
			}
		case args.Foreign != nil && args.Foreign(name):
		case s.VarKeywords == nil:
			return s.Unknown(name)
		case extra != nil:
			extra.Put(key, v)
		}
	}
	return nil
}

func (s *Signature) set(target reflect.Value, p *Param, v value.Value) error {
	switch {
	case Is[Ignored](p):
		return nil
	case Is[Unsupported](p):
		if value.IsNone(v) || value.Equal(v, p.Default) || !value.Truth(v) && !value.Truth(p.Default) {
			return nil
		}
		return BadArgument(p.Name, "pinch does not implement the argument '%s' of %s", p.Name, s.function)
	}
	if err := Unpack(target.FieldByIndex(p.field).Addr().Interface(), v); err != nil {
		return BadArgument(p.Name, "argument '%s' of %s: %v", p.Name, s.function, err)
	}
	return nil
}
