package iptables

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/iptables"
)

func chainPresent(c *state.Context, a *tableArgs) (state.Result, error) {
	chain := a.chain(a.Name)
	if listing, err := chain.List(c.Host); err != nil || listing != nil {
		return state.Done("iptables %s chain is already exist in %s table for %s", a.Name, a.Table, a.Family), err
	}
	return c.Act(chain.Edit("-N", "", iptables.Rule{}), state.Done("iptables %s chain in %s table needs to be set for %s", a.Name, a.Table, a.Family),
		a.changed("iptables %s chain in %s table create success for %s", a.Name, a.Table, a.Family))
}

func chainAbsent(c *state.Context, a *tableArgs) (state.Result, error) {
	if a.Name == "" { // To iptables, no name means every chain.
		return state.Result{}, call.BadArgument("name", "the chain has no name")
	}
	chain := a.chain(a.Name)
	if listing, err := chain.List(c.Host); err != nil || listing == nil {
		return state.Done("iptables %s chain is already absent in %s table for %s", a.Name, a.Table, a.Family), err
	}
	return c.Act(system.InTurn(chain.Edit("-F", "", iptables.Rule{}), chain.Edit("-X", "", iptables.Rule{})),
		state.Done("iptables %s chain in %s table needs to be removed %s", a.Name, a.Table, a.Family),
		a.changed("iptables %s chain in %s table delete success for %s", a.Name, a.Table, a.Family))
}

func setPolicy(c *state.Context, a *policyArgs) (state.Result, error) {
	const subject = "iptables default policy for chain %s on table %s for %s %s to %s"
	chain := a.chain(a.Chain)
	file, fault := a.saveFile(c)
	listing, err := chain.List(c.Host)
	if err = errors.Join(err, fault); err != nil || listing != nil && listing.Policy == a.Policy {
		return state.Done(subject, a.Chain, a.Table, a.Family, "already set", a.Policy), err
	}
	action, did := chain.Edit("-P", a.Policy, iptables.Rule{}), "Set"
	if file != "" {
		action, did = system.InTurn(action, a.Family.Save(file)), "Set and saved"
	}
	return c.Act(action, state.Done(subject, a.Chain, a.Table, a.Family, "needs to be set", a.Policy),
		a.changed("%s default policy for %s to %s family %s", did, a.Chain, a.Policy, a.Family))
}

func flush(c *state.Context, a *flushArgs) (state.Result, error) {
	return c.Act(a.chain(a.Chain).Edit("-F", "", iptables.Rule{}),
		state.Done("iptables rules in %s table %s chain %s family needs to be flushed", a.Name, a.Table, a.Family),
		a.changed("Flush iptables rules in %s table %s chain %s family", a.Table, a.Chain, a.Family))
}
