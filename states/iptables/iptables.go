// Package iptables holds the states for iptables and ip6tables.
package iptables

import (
	"errors"
	"fmt"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/iptables"
	"pinch/internal/value"
)

// Functions returns the iptables states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("iptables.append", "Adds a rule at the end of a chain.", ruleState("-A")),
		state.Declare("iptables.insert", "Adds a rule at a position in a chain.", ruleState("-I")),
		state.Declare("iptables.delete", "Removes a rule, or the one at a position.", ruleState("-D")),
		state.Declare("iptables.chain_present", "Creates a chain.", chainPresent),
		state.Declare("iptables.chain_absent", "Empties and removes a chain.", chainAbsent),
		state.Declare("iptables.set_policy", "Sets the policy of a built-in chain.", setPolicy),
		state.Declare("iptables.flush", "Removes all rules of a chain or a table.", flush),
	}
}

type (
	tableArgs struct {
		Name   string          `arg:"name" doc:"The chain in the chain_* states, and else a label."`
		Table  string          `arg:"table='filter'" doc:"The table."`
		Family iptables.Family `arg:"family='ipv4'" doc:"ipv4 or ipv6."`
	}
	chainArgs struct {
		tableArgs
		Chain string      `arg:"chain=None" doc:"The chain."`
		Save  value.Value `arg:"save=False" doc:"Write all rules to the distribution's file, or to this path."`
	}
	ruleArgs struct {
		chainArgs
		Position string        `arg:"position=None" doc:"The rule's number. For insert, a negative one counts from the end."`
		Rules    []*value.Dict `arg:"rules=None" doc:"Several rules, each with these same arguments."`
		Options  *value.Dict   `arg:"**kwargs" doc:"Options of iptables, such as jump, proto or dport. A value may start with '!'. --state is connstate."`
	}
	policyArgs struct {
		chainArgs
		Policy string      `arg:"policy" doc:"ACCEPT or DROP."`
		_      call.Strays `arg:"**kwargs"`
	}
	flushArgs struct {
		chainArgs
		_ call.Strays `arg:"**kwargs"`
	}
)

func (a *tableArgs) chain(name string) iptables.Chain {
	return iptables.Chain{Family: a.Family, Table: a.Table, Name: name}
}

func (a *tableArgs) changed(format string, args ...any) state.Result {
	return state.Done(format, args...).Noting("locale", a.Name) // Salt's key.
}

// saveFile gives "" if the rules are not to be saved.
func (a *chainArgs) saveFile(c *state.Context) (string, error) {
	switch {
	case !value.Truth(a.Save):
		return "", nil
	case c.Setting("iptables.save_filters", "") != "":
		return "", errors.New("pinch does not implement the option iptables.save_filters")
	case a.Save == value.Value(value.True):
		return a.Family.SaveFile(c.Host)
	}
	return value.Str(a.Save), nil
}

func ruleState(verb string) func(*state.Context, *ruleArgs) (state.Result, error) {
	return func(c *state.Context, a *ruleArgs) (result state.Result, err error) {
		if a.Rules == nil {
			return a.apply(c, verb)
		}
		changed := value.NewList()
		for _, arguments := range a.Rules {
			one, err := call.Bind[ruleArgs]("a rule", call.Args{Keywords: arguments})
			if err != nil {
				return result, err
			}
			step, err := one.apply(c, verb)
			if step.Changed() {
				changed.Append(value.String(one.Name))
			}
			if !result.Add(step, err) {
				break
			}
		}
		if result.Changed() {
			result.Changes.Set("locale", changed)
		}
		return result, nil
	}
}

func (a *ruleArgs) apply(c *state.Context, verb string) (state.Result, error) {
	rule, err := iptables.BuildRule(a.Options)
	file, fault := a.saveFile(c)
	if a.Chain == "" {
		fault = call.BadArgument("chain", "a rule needs a chain")
	}
	if err = errors.Join(err, fault); err != nil {
		return state.Result{}, err
	}
	chain := a.chain(a.Chain)
	command := chain.Spell(verb, a.Position, rule)
	action, err := a.plan(c.Host, verb, rule)
	if err != nil {
		return state.Result{}, err
	}
	subject, detail := "iptables rule for "+a.Name, fmt.Sprintf("for %s (%s)", a.Family, command)
	if verb == "-A" {
		detail = fmt.Sprintf("(%s) for %s", command, a.Family)
	}
	saved := fmt.Sprintf("iptables rule %s for %s\n%s\nWrote 1 lines to \"%s\"", a.Name, a.Family, command, file)
	already, needs, did := "set", "set", "Set"
	done := a.changed("Set %s to: %s for %s", subject, command, a.Family)
	if verb == "-D" {
		already, needs, did, done = "absent", "deleted", "Deleted", a.changed("Delete %s %s", subject, command)
	}
	if action == nil {
		return a.keepSaved(c, file, state.Done("%s already %s %s", subject, already, detail), saved)
	}
	if file != "" {
		action, done = system.InTurn(action, a.Family.Save(file)), a.changed("%s and saved %s", did, saved)
	}
	return c.Act(action, state.Done("%s needs to be %s %s", subject, needs, detail), done)
}

// plan gives nil if the chain is as it should be.
func (a *ruleArgs) plan(h *system.Host, verb string, rule iptables.Rule) (system.Action, error) {
	chain, position := a.chain(a.Chain), a.Position
	if verb == "-D" && position != "" {
		return chain.Edit(verb, position, iptables.Rule{}), nil
	}
	if has, err := chain.Has(h, rule); err != nil || has != (verb == "-D") {
		return nil, err
	}
	if verb == "-A" {
		position = ""
	}
	position, err := chain.Absolute(h, position)
	return chain.Edit(verb, position, rule), err
}

// keepSaved mends a stale file. As in Salt, that counts as no change.
func (a *ruleArgs) keepSaved(c *state.Context, file string, unchanged state.Result, saved string) (state.Result, error) {
	if file == "" {
		return unchanged, nil
	}
	if current, err := a.Family.IsSaved(c.Host, file); err != nil || current {
		return unchanged, err
	}
	return c.Change(state.Change{
		Expect:  state.NothingNew,
		Preview: func() (state.Result, error) { return unchanged, nil },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("%s\nSaved %s", unchanged.Comment, saved), a.Family.Save(file)(w)
		},
	})
}
