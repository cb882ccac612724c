package filters

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/render/jinja"
)

func globals(builtin *jinja.Library) []*jinja.Function {
	return []*jinja.Function{
		jinja.NewFunction("odict", "A new dictionary whose keys the yaml filter does not sort.", func(s *jinja.State, a *orderedDictArgs) (value.Value, error) {
			dict, err := builtin.Globals["dict"].Call(s, call.Args{Positional: a.Source, Keywords: a.Entries})
			if err == nil {
				dict.(*value.Dict).Ordered = true
			}
			return dict, err
		}),
		jinja.NewFunction("raise", "Stops the render with a message.", raise),
		jinja.NewFunction("ifelse", "The value after the first target that matches this host, or else the last argument.", ifElse),
		jinja.NewFunction("show_full_context", "Every variable that the template was given, as plain data.", showFullContext),
	}
}

type orderedDictArgs struct {
	Source  []value.Value `arg:"*source" doc:"A dictionary or a list of pairs to start from."`
	Entries *value.Dict   `arg:"**entries" doc:"More entries."`
}

type raiseArgs struct {
	Message value.Value `arg:"msg" doc:"The message."`
}

func raise(_ *jinja.State, a *raiseArgs) (value.Value, error) {
	message, err := jinja.Text(a.Message)
	if err != nil {
		return nil, err
	}
	return nil, errors.New(message)
}

type forwardedArgs struct {
	Positional []value.Value `arg:"*args" doc:"As for the execution function."`
	Keywords   *value.Dict   `arg:"**kwargs" doc:"As for the execution function."`
}

// callSalt runs an execution function that does a filter's work.
func callSalt(s *jinja.State, function string, keywords *value.Dict, positional ...value.Value) (value.Value, error) {
	salt := host(s).Salt()
	if salt == nil {
		return nil, errors.New("execution functions cannot be called here")
	}
	for i, v := range positional {
		positional[i] = jinja.Plain(v)
	}
	return salt.Call(function, call.Args{Positional: positional, Keywords: keywords})
}

func ifElse(s *jinja.State, a *forwardedArgs) (value.Value, error) {
	return callSalt(s, "match.ifelse", a.Keywords, a.Positional...)
}

func showFullContext(s *jinja.State, _ *call.NoArgs) (value.Value, error) {
	all := s.Variables()
	for name, v := range all.All() {
		switch v.(type) {
		case value.NoneType, value.Bool, value.Int, value.BigInt, value.Float, value.String, value.Tuple, *value.List, *value.Dict:
		default:
			all.Put(name, value.String(value.Repr(v)))
		}
	}
	return all, nil
}
