// Package host holds the states for /etc/hosts.
package host

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/hosts"
	"pinch/internal/value"
)

// Functions returns the host states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("host.present", "Gives addresses a name in the hosts file.", present),
		state.Declare("host.absent", "Takes a name from addresses in the hosts file.", absent),
		state.Declare("host.only", "Gives an address exactly these names in the hosts file.", only),
	}
}

type (
	pairArgs struct {
		Name      string   `arg:"name" doc:"The host name."`
		Addresses []string `arg:"ip" doc:"An address, or a list."`
	}
	presentArgs struct {
		pairArgs
		Comment string `arg:"comment=''" doc:"A comment on the line."`
		Clean   bool   `arg:"clean=False" doc:"Take the name from all other addresses."`
	}
	onlyArgs struct {
		Address string   `arg:"name" doc:"The address."`
		Names   []string `arg:"hostnames" doc:"Its names. With none, the address is removed."`
	}
)

// report gathers what a dry run and a real one say.
type report struct{ pending, done state.Result }

func (r *report) say(pending, done string, args ...any) {
	r.pending.Add(state.Done(pending, args...), nil)
	r.done.Add(state.Done(done, args...), nil)
}

func (r *report) record(kind, address, text string) {
	changes := r.done.Changes.Clone()
	changes.Set(kind, changes.Dict(kind).Clone().Set(address, value.StringList(text)))
	r.pending.Changes, r.done.Changes = changes, changes
}

func (r *report) finish(c *state.Context, f hosts.File) (state.Result, error) {
	if !f.Changed() {
		return r.done, nil
	}
	return c.Carry(f, r.pending, r.done)
}

func (a *presentArgs) add(f hosts.File, r *report) error {
	var added, commented []string
	for _, address := range a.Addresses {
		lacks := slices.ContainsFunc(strings.Fields(a.Name), func(name string) bool { return !f.Has(address, name) })
		if lacks {
			added = append(added, address)
		}
		if a.Comment != "" && f.Get(address).Comment != a.Comment {
			commented = append(commented, address)
		} else if !lacks {
			r.say("Host %s (%s) already present", "Host %s (%s) already present", a.Name, address)
		}
	}
	for _, address := range added {
		if err := f.Add(address, a.Name); err != nil {
			return err
		}
		r.say("Host %s (%s) would be added", "Added host %s (%s)", a.Name, address)
		r.record("added", address, a.Name)
	}
	for _, address := range commented {
		if err := f.Set(hosts.Entry{Address: address, Comment: a.Comment, Names: f.Get(address).Names}); err != nil {
			return err
		}
		r.say("Comment for %s (%s) would be added", "Set comment for host %s (%s)", address, a.Comment)
		r.record("comment_added", address, a.Comment)
	}
	return nil
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	var r report
	f, err := hosts.Open(c.Host, c.Option)
	if err == nil {
		err = a.add(f, &r)
	}
	if err != nil {
		return state.Result{}, err
	}
	var warnings []string
	for _, address := range f.Addresses(a.Name) {
		switch {
		case slices.Contains(a.Addresses, address):
		case a.Clean:
			f.Remove(address, a.Name)
			r.say("Host %s (%s) would be removed", "Removed host %s (%s)", a.Name, address)
			r.record("removed", address, a.Name)
		default:
			warnings = append(warnings, fmt.Sprintf("Host %s also has the address %s. Add that to 'ip', or set 'clean' to remove it.", a.Name, address))
		}
	}
	result, err := r.finish(c, f)
	result.Warnings = warnings
	return result, err
}

func absent(c *state.Context, a *pairArgs) (state.Result, error) {
	f, err := hosts.Open(c.Host, c.Option)
	if err != nil {
		return state.Result{}, err
	}
	var r report
	for _, address := range a.Addresses {
		if !f.Has(address, a.Name) {
			r.say("Host %s (%s) already absent", "Host %s (%s) already absent", a.Name, address)
			continue
		}
		f.Remove(address, a.Name)
		r.say("Host %s (%s) needs to be removed", "Removed host %s (%s)", a.Name, address)
		r.done.Changes = value.NewDict().Set("host", value.String(a.Name))
	}
	return r.finish(c, f)
}

func only(c *state.Context, a *onlyArgs) (state.Result, error) {
	f, err := hosts.Open(c.Host, c.Option)
	if err != nil {
		return state.Result{}, err
	}
	names := strings.Fields(strings.Join(a.Names, " "))
	before, after := strings.Join(f.Get(a.Address).Names, " "), strings.Join(names, " ")
	if before == after {
		return state.Done(`IP address %s already set to "%s"`, a.Address, after), nil
	}
	if err := f.Set(hosts.Entry{Address: a.Address, Names: names}); err != nil {
		return state.Result{}, err
	}
	var r report
	r.say(`Would change %s from "%s" to "%s"`, `successfully changed %s from "%s" to "%s"`, a.Address, before, after)
	r.done.Changes = value.NewDict().Set(a.Address, state.OldNew(value.String(before), value.String(after)))
	return r.finish(c, f)
}
