// Package iptables holds the execution functions for iptables and ip6tables.
package iptables

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/iptables"
	"pinch/internal/value"
)

// Functions returns the iptables module.
func Functions() []*minion.Function {
	return minion.Needing(iptables.Client(),
		call.Declare("iptables.check", "Tells whether a chain has a rule.", check),
		call.Declare("iptables.check_chain", "Tells whether a chain exists.", func(c *minion.Context, a *chainArgs) (value.Value, error) {
			listing, err := a.chain(a.Family).List(c.Host)
			return value.Bool(listing != nil), err
		}),
		call.Declare("iptables.get_policy", "Gives the policy of a chain, or None.", func(c *minion.Context, a *chainArgs) (value.Value, error) {
			listing, err := a.chain(a.Family).List(c.Host)
			if listing == nil || listing.Policy == "" {
				return value.None, err
			}
			return value.String(listing.Policy), err
		}),
		minion.DeclareAction("iptables.append", "Adds a rule at the end of a chain.", func(_ *minion.Context, a *ruleArgs) system.Action {
			return edit(a.chain(a.Family), "-A", "", a.Rule)
		}),
		minion.DeclareAction("iptables.insert", "Adds a rule at a position in a chain.", func(c *minion.Context, a *positionArgs) system.Action {
			position, err := a.chain(a.Family).Absolute(c.Host, a.Position)
			if err != nil {
				return system.Refuse(err)
			}
			return edit(a.chain(a.Family), "-I", position, a.Rule)
		}),
		minion.DeclareAction("iptables.delete", "Removes a rule, or the one at a position.", func(_ *minion.Context, a *positionArgs) system.Action {
			return edit(a.chain(a.Family), "-D", a.Position, a.Rule)
		}),
		minion.DeclareAction("iptables.set_policy", "Sets the policy of a built-in chain.", func(_ *minion.Context, a *policyArgs) system.Action {
			return edit(a.chain(a.Family), "-P", a.Policy, "")
		}),
		minion.DeclareAction("iptables.new_chain", "Creates a chain.", onChain("-N")),
		minion.DeclareAction("iptables.delete_chain", "Removes an empty chain.", onChain("-X")),
		minion.DeclareAction("iptables.flush", "Removes all rules of a chain or a table.", onChain("-F")),
		call.Declare("iptables.save", "Writes the rules in force to a file.", save),
		call.Declare("iptables.version", "Gives the program's version.", func(c *minion.Context, a *familyArgs) (value.Value, error) {
			version, err := a.Family.Version(c.Host)
			return value.String(version), err
		}),
		call.Declare("iptables.build_rule", "Spells the arguments of the state `iptables.append` as a rule, or as a whole command.", build),
		call.Declare("iptables.get_rules", "Describes the chains of each table, with their rules.", func(c *minion.Context, a *familyArgs) (value.Value, error) {
			return a.Family.Tables(c.Host)
		}),
		call.Declare("iptables.get_saved_rules", "Is `iptables.get_rules` for the file of saved rules.", func(c *minion.Context, a *savedArgs) (value.Value, error) {
			return a.Family.SavedTables(c.Host, a.File)
		}),
		call.Declare("iptables.get_saved_policy", "Gives the policy of a chain in that file, or None.", func(c *minion.Context, a *savedChainArgs) (value.Value, error) {
			tables, err := a.Family.SavedTables(c.Host, a.File)
			return value.OrNone(tables.Dict(a.Table).Dict(a.Chain).Get("policy")), err
		}),
	)
}

type (
	placeArgs struct {
		Table string `arg:"table='filter'" doc:"The table."`
		Chain string `arg:"chain=None" doc:"The chain."`
	}
	familyArgs struct {
		Family iptables.Family `arg:"family='ipv4'" doc:"ipv4 or ipv6."`
	}
	chainArgs struct {
		placeArgs
		familyArgs
	}
	ruleArgs struct {
		placeArgs
		Rule call.Raw `arg:"rule=None" doc:"The rule, as for the command line."`
		familyArgs
	}
	buildArgs struct {
		placeArgs
		Command  string `arg:"command=None" doc:"With full, a letter such as A."`
		Position string `arg:"position=''" doc:"With full, the rule's number."`
		Full     bool   `arg:"full=None" doc:"Give the whole command."`
		familyArgs
		Options *value.Dict `arg:"**kwargs" doc:"The parts of the rule."`
	}
	positionArgs struct {
		placeArgs
		Position string   `arg:"position=None" doc:"The rule's number. For insert, a negative one counts from the end."`
		Rule     call.Raw `arg:"rule=None" doc:"The rule, as for the command line."`
		familyArgs
	}
	policyArgs struct {
		placeArgs
		Policy string `arg:"policy" doc:"ACCEPT or DROP."`
		familyArgs
	}
	savedChainArgs struct {
		placeArgs
		savedArgs
	}
	savedArgs struct {
		File string `arg:"conf_file=None" doc:"The file. By default the distribution's."`
		familyArgs
	}
	saveArgs struct {
		File string `arg:"filename=None" doc:"The file. By default the distribution's."`
		familyArgs
	}
)

func (a placeArgs) chain(family iptables.Family) iptables.Chain {
	return iptables.Chain{Family: family, Table: a.Table, Name: a.Chain}
}

func edit(chain iptables.Chain, verb, position string, text call.Raw) system.Action {
	rule, err := iptables.ParseRule(string(text))
	if chain.Name == "" {
		err = call.BadArgument("chain", "the chain has no name")
	}
	if err != nil {
		return system.Refuse(err)
	}
	return chain.Edit(verb, position, rule)
}

func onChain(verb string) func(*minion.Context, *chainArgs) system.Action {
	return func(_ *minion.Context, a *chainArgs) system.Action {
		if a.Chain == "" && verb != "-F" {
			return system.Refuse(call.BadArgument("chain", "the chain has no name"))
		}
		return a.chain(a.Family).Edit(verb, "", iptables.Rule{})
	}
}

func check(c *minion.Context, a *ruleArgs) (value.Value, error) {
	rule, err := iptables.ParseRule(string(a.Rule))
	if err != nil {
		return nil, err
	}
	has, err := a.chain(a.Family).Has(c.Host, rule)
	return value.Bool(has), err
}

func save(c *minion.Context, a *saveArgs) (_ value.Value, err error) {
	if a.File == "" {
		if a.File, err = a.Family.SaveFile(c.Host); err != nil {
			return nil, err
		}
	}
	return c.Answer(a.Family.Save(a.File), value.String(`Wrote 1 lines to "`+a.File+`"`))
}

func build(_ *minion.Context, a *buildArgs) (value.Value, error) {
	rule, err := iptables.BuildRule(a.Options)
	switch {
	case err != nil, !a.Full:
		return value.String(rule.String()), err
	case a.Chain == "", a.Command == "":
		return nil, call.BadArgument("full", "a whole command needs a chain and a command")
	}
	return value.String(a.chain(a.Family).Spell("--"[:min(2, len(a.Command))]+a.Command, a.Position, rule)), nil
}
