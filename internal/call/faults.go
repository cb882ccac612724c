package call

import (
	"reflect"

	"pinch/internal/value"
)

// Faults returns all that is wrong with the keywords of a call, without making
// it. A suggestion for an unknown one may also come from others.
func (s *Signature) Faults(args Args, others ...string) (faults []error) {
	for key, v := range args.Keywords.All() {
		switch p := s.Param(value.Str(key)); {
		case p == nil && s.VarKeywords == nil:
			faults = append(faults, s.Unknown(value.Str(key), others...))
		case p != nil && p.field != nil: // A function that is not written in Go has no fields.
			if err := s.set(reflect.New(s.defaults.Type()).Elem(), p, v); err != nil {
				faults = append(faults, err)
			}
		}
	}
	for _, p := range s.Params {
		if p.Default == nil && !args.Keywords.Has(p.Name) {
			faults = append(faults, s.lacks(p.Name))
		}
	}
	return faults
}

func (s *Signature) lacks(name string) error {
	return BadArgument(name, "%s needs the argument '%s'", s.function, name)
}
