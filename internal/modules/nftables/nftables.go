// Package nftables holds the execution functions for nftables.
package nftables

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/nftables"
	"pinch/internal/value"
)

// Functions returns the nftables module.
func Functions() []*minion.Function {
	return minion.Needing(nftables.Client(), append(reading(),
		onPlace("new_table", "Creates a table.", func(s seen, _ *tableArgs) (value.Value, error) {
			return s.unless(s.exists, s.say(true, "exists"), s.Do("add table", ""), s.say(true, "created"))
		}),
		onPlace("delete_table", "Removes a table, with all in it.", remove[*tableArgs]),
		onPlace("new_chain", "Creates a chain.", func(s seen, a *newChainArgs) (value.Value, error) {
			return s.unless(s.exists, s.say(false, "already exists"), s.AddChain(a.Base), s.say(true, "created"))
		}),
		onPlace("delete_chain", "Removes an empty chain.", remove[*chainArgs]),
		onPlace("flush", "Removes all rules of a chain or a table.", func(s seen, _ *chainArgs) (value.Value, error) {
			return s.unless(!s.exists, s.say(false, "does not exist"), s.Do("flush "+s.Kind(), ""), outcome(true, "Flushed rules from %s.", s.spelled()))
		}),
		onPlace("set_policy", "Sets the policy of a base chain.", func(s seen, a *policyArgs) (value.Value, error) {
			return s.c.Attempt(s.SetPolicy(a.Policy))
		}),
		onPlace("append", "Adds a rule at the end of a chain.", func(s seen, a *ruleArgs) (value.Value, error) {
			return s.add("add rule", "", string(a.Rule))
		}),
		onPlace("insert", "Adds a rule at the start of a chain, or before a handle.", func(s seen, a *positionArgs) (value.Value, error) {
			return s.add("insert rule", a.Position, string(a.Rule))
		}),
		onPlace("delete", "Removes a rule, or the one with a handle.", deleteRule),
		call.Declare("nftables.build_rule", "Spells the arguments of the state `nftables.append` as a rule, or as a whole command.", build),
		call.Declare("nftables.save", "Writes the rules in force to a file.", func(c *minion.Context, a *saveArgs) (value.Value, error) {
			return c.Attempt(nftables.Save(a.File))
		}),
	)...)
}

type (
	familyArgs struct {
		Family string `arg:"family='ipv4'" doc:"ipv4, ipv6, inet, arp, bridge or netdev."`
	}
	tableArgs struct {
		Table string `arg:"table" doc:"The table."`
		familyArgs
	}
	placeArgs struct {
		Table string `arg:"table='filter'" doc:"The table."`
		Chain string `arg:"chain=None" doc:"The chain."`
	}
	chainArgs struct {
		placeArgs
		familyArgs
	}
	newChainArgs struct {
		placeArgs
		nftables.Base
		familyArgs
	}
	policyArgs struct {
		placeArgs
		Policy string `arg:"policy=None" doc:"accept or drop."`
		familyArgs
	}
	ruleArgs struct {
		placeArgs
		Rule call.Raw `arg:"rule=None" doc:"The rule, as nft spells it."`
		familyArgs
	}
	positionArgs struct {
		placeArgs
		Position string   `arg:"position=None" doc:"The handle of a rule."`
		Rule     call.Raw `arg:"rule=None" doc:"The rule, as nft spells it."`
		familyArgs
	}
	saveArgs struct {
		File string       `arg:"filename='/etc/nftables.conf'" doc:"The file."`
		_    call.Ignored `arg:"family='ipv4'"`
	}
)

// placed is an argument struct that names a table or a chain.
type placed interface {
	names() (table, chain string)
	family() string
}

func (a *tableArgs) names() (table, chain string) { return a.Table, "" }
func (a *placeArgs) names() (table, chain string) { return a.Table, a.Chain }
func (a *familyArgs) family() string              { return a.Family }

// seen is a table or a chain, as it is now.
type seen struct {
	nftables.Place
	c      *minion.Context
	lines  []string
	exists bool
}

func onPlace[A placed](name, doc string, use func(seen, A) (value.Value, error)) *minion.Function {
	return call.Declare("nftables."+name, doc, func(c *minion.Context, a A) (value.Value, error) {
		place := nftables.Place{Family: a.family()}
		place.Table, place.Chain = a.names()
		if place.Chain == "" && !strings.HasSuffix(name, "_table") && name != "flush" {
			return nil, call.BadArgument("chain", "nftables.%s needs a chain", name)
		}
		lines, err := place.List(c.Host)
		if err != nil {
			return nil, err
		}
		return use(seen{place, c, lines, lines != nil}, a)
	})
}

func outcome(result bool, format string, args ...any) *value.Dict {
	return value.NewDict().Set("comment", value.String(fmt.Sprintf(format, args...))).Set("result", value.Bool(result))
}

func (s seen) handle(rule string) string { return s.Handle(s.c.Host, s.lines, rule) }

func (s seen) spelled() string {
	return strings.TrimPrefix(fmt.Sprintf("chain %s in table %s in family %s", s.Chain, s.Table, s.Family), "chain  in ")
}

func (s seen) say(result bool, what string) *value.Dict {
	return outcome(result, "%s%s %s", strings.ToUpper(s.spelled()[:1]), s.spelled()[1:], what)
}

// unless gives one answer if there is nothing to do, and else acts and gives another.
func (s seen) unless(idle bool, unchanged value.Value, action system.Action, done value.Value) (value.Value, error) {
	if idle {
		return unchanged, nil
	}
	return s.c.Answer(action, done)
}

func remove[A any](s seen, _ A) (value.Value, error) {
	return s.unless(!s.exists, s.say(false, "does not exist"), s.Do("delete "+s.Kind(), ""), s.say(true, "deleted"))
}

func (s seen) add(command, position, rule string) (value.Value, error) {
	if err := cmp.Or(nftables.OneRule(rule), nftables.Words(position)); err != nil || !s.exists {
		return s.say(false, "does not exist"), err
	}
	if position != "" {
		position = "position " + position + " "
	}
	return s.unless(s.handle(rule) != "", outcome(false, "Rule %s %s already exists", rule, s.spelled()),
		s.Do(command, position+rule), outcome(true, "Added rule \"%s\" %s.", rule, s.spelled()))
}

func deleteRule(s seen, a *positionArgs) (value.Value, error) {
	if err := nftables.Words(a.Position); err != nil || a.Position == "" && a.Rule == "" {
		return nil, cmp.Or(err, call.BadArgument("", "nftables.delete needs a rule or a position"))
	}
	handle := cmp.Or(a.Position, s.handle(string(a.Rule)))
	return s.unless(handle == "", outcome(false, "Rule %s %s does not exist", a.Rule, s.spelled()),
		s.Do("delete rule", "handle "+handle), outcome(true, "Deleted rule \"%s\" in %s.", a.Rule, s.spelled()))
}
