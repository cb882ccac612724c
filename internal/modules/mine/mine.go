// Package mine holds the functions with which hosts share facts.
package mine

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/event"
	"pinch/internal/mine"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		declare("mine.get", "Returns a fact of the hosts that a target matches, by ID.", get),
		declare("mine.update", "Publishes the result of each of `mine_functions`.", update),
		declare("mine.send", "Publishes the result of one function.", send),
		declare("mine.delete", "Takes one of this host's facts out of the mine.", remove),
		declare("mine.flush", "Takes all that this host published out of the mine.", flush),
		declare("mine.policy", "Returns the Redis or Consul rules that let this host read the mine, and write only its own keys.", policy),
		call.Declare("mine.valid", "Returns those of `mine_functions` that exist.", valid),
	}
}

func declare[A any](name, doc string, fn func(*minion.Context, *mine.Mine, A) (value.Value, error)) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a A) (value.Value, error) {
		m, err := mine.Open(c)
		if err != nil {
			return nil, err
		}
		return fn(c, m, a)
	})
}

type getArgs struct {
	Target    value.Value `arg:"tgt" doc:"The hosts."`
	Function  value.Value `arg:"fun" doc:"The fact. For a list of them, or text with commas, the result is by fact and then by ID."`
	Kind      string      `arg:"tgt_type=glob" doc:"The kind of target, as in a top file."`
	Exclude   bool        `arg:"exclude_minion=False" doc:"Leave this host out."`
	OlderKind string      `arg:"expr_form=None" doc:"An older name for tgt_type."`
}

func get(c *minion.Context, m *mine.Mine, a *getArgs) (value.Value, error) {
	if a.OlderKind != "" {
		a.Kind = a.OlderKind
	}
	facts := strings.Split(strings.Join(value.Strings(a.Function), ","), ",")
	byFact := value.NewDict()
	for _, fact := range facts {
		found, err := m.Get(c, a.Kind, a.Target, fact)
		if err != nil {
			return nil, err
		}
		if a.Exclude {
			found.Delete(c.Config.ID())
		}
		if _, isList := value.AsSlice(a.Function); !isList && len(facts) == 1 {
			return found, nil
		}
		if found.Len() > 0 {
			byFact.Set(fact, found)
		}
	}
	return byFact, nil
}

type updateArgs struct {
	Clear     bool        `arg:"clear=False" doc:"Also take this host's other facts away."`
	Functions *value.Dict `arg:"mine_functions=None" doc:"Use these in place of the configured ones."`
}

func update(c *minion.Context, m *mine.Mine, a *updateArgs) (value.Value, error) {
	sources, err := configured(c, a.Functions)
	if err != nil || len(sources) == 0 && !a.Clear {
		return value.None, err
	}
	facts := map[string]mine.Entry{}
	for _, s := range sources {
		// The others are still worth publishing, and the exit code tells.
		if entry, err := s.evaluate(c); err != nil {
			c.Log.Errorf("The mine's fact %s is not renewed: %v", s.fact, err)
			c.SetRetcode(1)
		} else {
			facts[s.fact] = entry
		}
	}
	return value.True, m.Publish(c, facts, a.Clear)
}

type sendArgs struct {
	Name     string        `arg:"name" doc:"The fact, and unless mine_function is given the function."`
	Args     []value.Value `arg:"*args" doc:"The function's arguments."`
	Keywords *value.Dict   `arg:"**kwargs" doc:"Its keyword arguments, and mine_function, allow_tgt and allow_tgt_type."`
}

func send(c *minion.Context, m *mine.Mine, a *sendArgs) (value.Value, error) {
	entry, err := newSource(a.Name, call.Args{Positional: a.Args, Keywords: a.Keywords}).evaluate(c)
	if err != nil {
		c.Log.Errorf("The mine's fact %s is not sent: %v", a.Name, err)
		c.SetRetcode(1)
		return value.False, nil
	}
	return value.True, m.Publish(c, map[string]mine.Entry{a.Name: entry}, false)
}

func remove(c *minion.Context, m *mine.Mine, a *struct {
	Fact string `arg:"fun" doc:"The fact."`
},
) (value.Value, error) {
	return value.True, m.Delete(c, a.Fact)
}

func flush(c *minion.Context, m *mine.Mine, _ *call.NoArgs) (value.Value, error) {
	_ = event.Send(c, event.MineFlushed, nil) // Only a running "pinch watch" needs to hear.
	return value.True, m.Flush(c)
}

func policy(c *minion.Context, m *mine.Mine, a *struct {
	Facts []string `arg:"*facts" doc:"Facts that this host publishes with mine.send."`
},
) (value.Value, error) {
	sources, err := configured(c, nil)
	for _, s := range sources {
		a.Facts = append(a.Facts, s.fact)
	}
	return value.String(m.Policy(c, a.Facts)), err
}
