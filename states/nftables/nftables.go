// Package nftables holds the states for nftables.
package nftables

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/nftables"
	"pinch/internal/value"
)

// Functions returns the nftables states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("nftables.table_present", "Creates a table.", tablePresent),
		state.Declare("nftables.table_absent", "Removes a table, with all in it.", tableAbsent),
		state.Declare("nftables.chain_present", "Creates a chain.", chainPresent),
		state.Declare("nftables.chain_absent", "Empties and removes a chain.", chainAbsent),
		state.Declare("nftables.append", "Adds a rule at the end of a chain.", ruleState("add")),
		state.Declare("nftables.insert", "Adds a rule at the start of a chain, or before a handle.", ruleState("insert")),
		state.Declare("nftables.delete", "Removes a rule.", ruleState("delete")),
		state.Declare("nftables.set_policy", "Sets the policy of a base chain.", setPolicy),
		state.Declare("nftables.flush", "Removes all rules of a chain or a table.", flush),
	}
}

type (
	nameArgs struct {
		Name   string `arg:"name" doc:"The table or the chain in the states for those, and else a label."`
		Family string `arg:"family='ipv4'" doc:"ipv4, ipv6, inet, arp, bridge or netdev."`
	}
	tableArgs struct {
		nameArgs
		Table string `arg:"table='filter'" doc:"The table."`
	}
	newChainArgs struct {
		tableArgs
		nftables.Base
	}
	chainArgs struct {
		tableArgs
		Chain    string `arg:"chain" doc:"The chain."`
		Save     bool   `arg:"save=False" doc:"After a change, write all rules to a file."`
		SaveFile string `arg:"save_filename='/etc/nftables.conf'" doc:"That file."`
	}
	ruleArgs struct {
		chainArgs
		Position string      `arg:"position=None" doc:"For insert, the handle of the rule to come before."`
		Options  *value.Dict `arg:"**kwargs" doc:"The rule: if, of, proto, connstate, source, destination, dport, sport, counter, jump and so on."`
	}
	policyArgs struct {
		chainArgs
		Policy string `arg:"policy" doc:"accept or drop."`
	}
	flushArgs struct {
		tableArgs
		Chain         string `arg:"chain=None" doc:"The chain. By default all of the table's."`
		IgnoreAbsence bool   `arg:"ignore_absence=False" doc:"Succeed if it does not exist."`
	}
)

func (a *nameArgs) changed(format string, args ...any) state.Result {
	return state.Done(format, args...).Noting("locale", a.Name) // Salt's key.
}

func (a *tableArgs) place(chain string) nftables.Place {
	return nftables.Place{Family: a.Family, Table: a.Table, Chain: chain}
}

func (a *chainArgs) saving(action system.Action) system.Action {
	if a.Save {
		return system.InTurn(action, nftables.Save(a.SaveFile))
	}
	return action
}

func tablePresent(c *state.Context, a *nameArgs) (state.Result, error) {
	table := nftables.Place{Family: a.Family, Table: a.Name}
	if lines, err := table.List(c.Host); err != nil || lines != nil {
		return state.Done("nftables table %s already exists in family %s", a.Name, a.Family), err
	}
	return c.Act(table.Do("add table", ""), state.Done("nftables table %s would be created in family %s", a.Name, a.Family),
		a.changed("nftables table %s successfully created in family %s", a.Name, a.Family))
}

func tableAbsent(c *state.Context, a *nameArgs) (state.Result, error) {
	table := nftables.Place{Family: a.Family, Table: a.Name}
	if lines, err := table.List(c.Host); err != nil || lines == nil {
		return state.Done("nftables table %s is already absent from family %s", a.Name, a.Family), err
	}
	return c.Act(table.Do("delete table", ""), state.Done("nftables table %s would be deleted from family %s", a.Name, a.Family),
		a.changed("nftables table %s successfully deleted from family %s", a.Name, a.Family))
}

func chainPresent(c *state.Context, a *newChainArgs) (state.Result, error) {
	lines, err := a.place(a.Name).List(c.Host)
	if err = cmp.Or(err, nftables.Words(a.Type, a.Hook, a.Priority)); err != nil || lines != nil {
		return state.Done("nftables %s chain is already exist in %s table for %s", a.Name, a.Table, a.Family), err
	}
	return c.Act(a.place(a.Name).AddChain(a.Base), state.Done("nftables chain %s would be created in table %s for family %s", a.Name, a.Table, a.Family),
		a.changed("nftables %s chain in %s table create success for %s", a.Name, a.Table, a.Family))
}

func chainAbsent(c *state.Context, a *tableArgs) (state.Result, error) {
	chain := a.place(a.Name)
	if lines, err := chain.List(c.Host); err != nil || lines == nil {
		return state.Done("nftables %s chain is already absent in %s table for %s", a.Name, a.Table, a.Family), err
	}
	return c.Act(system.InTurn(chain.Do("flush chain", ""), chain.Do("delete chain", "")),
		state.Done("nftables chain %s would be deleted from table %s for family %s", a.Name, a.Table, a.Family),
		a.changed("nftables %s chain in %s table delete success for %s", a.Name, a.Table, a.Family))
}

func ruleState(verb string) func(*state.Context, *ruleArgs) (state.Result, error) {
	return func(c *state.Context, a *ruleArgs) (state.Result, error) {
		chain := a.place(a.Chain)
		rule, fault := chain.Rule(a.Options)
		lines, err := chain.List(c.Host)
		if err = cmp.Or(fault, err, nftables.Words(a.Position)); err != nil {
			return state.Result{}, err
		}
		handle, more, goal := chain.Handle(c.Host, lines, rule), rule, "set"
		switch {
		case verb == "delete" && a.Position != "":
			return state.Result{}, call.BadArgument("position", "pinch deletes a rule of nftables only by its arguments")
		case verb == "delete":
			more, goal = "handle "+handle, "deleted"
		case verb == "insert" && a.Position != "":
			more = "position " + a.Position + " " + rule
		}
		if (handle == "") == (verb == "delete") {
			return state.Done("nftables rule for %s already %s (%s) for %s", a.Name, goal, rule, a.Family), nil
		}
		return c.Act(a.saving(chain.Do(verb+" rule", more)), state.Done("nftables rule for %s needs to be %s (%s) for %s", a.Name, goal, rule, a.Family),
			a.changed("nftables rule for %s has been %s (%s) for %s", a.Name, goal, rule, a.Family))
	}
}

func setPolicy(c *state.Context, a *policyArgs) (state.Result, error) {
	const subject = "nftables default policy for chain %s on table %s for %s %s to %s"
	lines, err := a.place(a.Chain).List(c.Host)
	if err = cmp.Or(err, nftables.Words(a.Policy)); err != nil || strings.EqualFold(nftables.Policy(lines), a.Policy) {
		return state.Done(subject, a.Chain, a.Table, a.Family, "already set", a.Policy), err
	}
	return c.Act(a.saving(a.place(a.Chain).SetPolicy(a.Policy)), state.Done(subject, a.Chain, a.Table, a.Family, "needs to be set", a.Policy),
		a.changed("Set default policy for %s to %s family %s", a.Chain, a.Policy, a.Family))
}

func flush(c *state.Context, a *flushArgs) (state.Result, error) {
	place := a.place(a.Chain)
	switch lines, err := place.List(c.Host); {
	case err != nil, lines == nil && a.IgnoreAbsence:
		return state.Done("There is no %s %s", place.Kind(), place), err
	case lines == nil:
		return state.Result{}, system.Missing("There is no %s %s", place.Kind(), place)
	}
	return c.Act(place.Do("flush "+place.Kind(), ""), state.Done("nftables flush not performed in test mode."),
		a.changed("Flush nftables rules in %s table %s chain %s family", a.Table, a.Chain, a.Family))
}
