package mine

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/mine"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// source is the call that gives a fact.
type source struct {
	fact, function string
	args           call.Args
	entry          mine.Entry
	// written is the source as the configuration has it, unless it is an alias.
	written value.Value
}

func newSource(fact string, args call.Args) source {
	keywords := args.Keywords.Clone()
	s := source{fact: fact, function: cmp.Or(keywords.Text("mine_function"), fact), args: call.Args{Positional: args.Positional, Keywords: keywords}}
	s.entry.Allow, s.entry.AllowType = keywords.Get("allow_tgt"), keywords.Text("allow_tgt_type")
	for _, ours := range []string{"mine_function", "allow_tgt", "allow_tgt_type"} {
		keywords.Delete(ours)
	}
	return s
}

func (s source) evaluate(c *minion.Context) (_ mine.Entry, err error) {
	s.entry.Value, err = c.Call(s.function, s.args)
	return s.entry, err
}

// configured reads mine_functions, unless others are given.
func configured(c *minion.Context, given *value.Dict) (sources []source, err error) {
	if given.Len() == 0 {
		if given, err = c.Merged("mine_functions"); err != nil {
			return nil, err
		}
	}
	for fact, written := range given.All() {
		s := newSource(value.Str(fact), call.Mixed(written))
		s.written = written
		sources = append(sources, s)
	}
	return sources, nil
}

func valid(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	sources, err := configured(c, nil)
	if len(sources) == 0 {
		return value.None, err
	}
	usable := value.NewDict()
	for _, s := range sources {
		if err := c.Resolve(s.function); err != nil {
			c.Log.Errorf("mine_functions: %v", err)
			continue
		}
		if s.function != s.fact {
			arguments := value.NewList(s.args.Positional...)
			for key, v := range s.args.Keywords.All() {
				arguments.Append(value.NewDict().Put(key, v))
			}
			s.written = value.NewDict().Set(s.function, arguments)
		}
		usable.Set(s.fact, s.written)
	}
	return usable, nil
}
