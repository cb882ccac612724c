// Package firewalld holds the states for firewalld's zones and services.
package firewalld

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/firewalld"
	"pinch/internal/value"
)

// Functions returns the firewalld states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("firewalld.present", "Creates a zone or changes its permanent settings, and reloads the firewall.", present),
		state.Declare("firewalld.service", "Defines a service with exactly these ports and protocols.", service),
	}
}

type (
	zoneArgs struct {
		Name            string   `arg:"name" doc:"The zone."`
		BlockICMP       []string `arg:"block_icmp=None" doc:"ICMP types to block."`
		PruneBlockICMP  bool     `arg:"prune_block_icmp=False" doc:"Allow all others."`
		Default         bool     `arg:"default=None" doc:"Make it the default zone."`
		Masquerade      *bool    `arg:"masquerade=None" doc:"Whether it masquerades."`
		Ports           []string `arg:"ports=None" doc:"Ports to open, such as 80/tcp."`
		PrunePorts      bool     `arg:"prune_ports=False" doc:"Close all others."`
		Forwards        []string `arg:"port_fwd=None" doc:"Ports to forward, as 'port:to-port:protocol' with perhaps ':address'."`
		PruneForwards   bool     `arg:"prune_port_fwd=False" doc:"Remove all others."`
		Services        []string `arg:"services=None" doc:"Services to allow."`
		PruneServices   bool     `arg:"prune_services=False" doc:"Remove all others."`
		Interfaces      []string `arg:"interfaces=None" doc:"Its network interfaces."`
		PruneInterfaces bool     `arg:"prune_interfaces=False" doc:"Remove all others."`
		Sources         []string `arg:"sources=None" doc:"Its source addresses."`
		PruneSources    bool     `arg:"prune_sources=False" doc:"Remove all others."`
		RichRules       []string `arg:"rich_rules=None" doc:"Its rich rules."`
		PruneRichRules  bool     `arg:"prune_rich_rules=False" doc:"Remove all others."`
	}
	serviceArgs struct {
		Name      string   `arg:"name" doc:"The service."`
		Ports     []string `arg:"ports=None" doc:"Its ports, such as 80/tcp."`
		Protocols []string `arg:"protocols=None" doc:"Its protocols."`
	}
)

// A plan gathers the changes to one zone or service. It keeps the first error.
type plan struct {
	c          *state.Context
	kind, name string
	isNew      bool
	steps      []system.Action
	changes    *value.Dict
	err        error
}

func newPlan(c *state.Context, kind, name string) *plan {
	p := &plan{c: c, kind: kind, name: name, changes: value.NewDict()}
	all := p.ask("--permanent", "--get-"+kind+"s")
	if p.isNew = !slices.Contains(all, name); p.isNew {
		p.steps = append(p.steps, firewalld.Client().Action("--permanent", "--new-"+kind+"="+name))
		if kind == "zone" {
			p.changes.Set(name, state.OldNew(value.StringList(all...), value.String(name)))
		}
	}
	return p
}

func (p *plan) ask(options ...string) (items []string) {
	if p.err == nil {
		items, p.err = firewalld.List(p.c.Host, options...)
	}
	return items
}

func (p *plan) setting(option string) []string {
	if p.isNew {
		return nil
	}
	return p.ask("--permanent", "--"+p.kind+"="+p.name, option)
}

func (p *plan) set(option string) {
	p.steps = append(p.steps, firewalld.Client().Action("--permanent", "--"+p.kind+"="+p.name, option))
}

// list brings one list of settings in line. The key names it in the changes, and the noun in firewall-cmd's options.
func (p *plan) list(key, noun string, want []string, prune bool) {
	if len(want) == 0 && !prune {
		return
	}
	has := func(items []string, item string) bool {
		return slices.ContainsFunc(items, func(other string) bool { return firewalld.Same(item, other) })
	}
	have, steps := p.setting(map[string]string{"zone": "--list-", "service": "--get-"}[p.kind]+noun+"s"), len(p.steps)
	after := slices.Clone(want)
	for _, item := range want {
		if !has(have, item) {
			p.set("--add-" + noun + "=" + item)
		}
	}
	for _, item := range have {
		switch {
		case has(want, item):
		case prune:
			p.set("--remove-" + noun + "=" + item)
		default:
			after = append(after, item)
		}
	}
	if len(p.steps) > steps {
		p.changes.Set(key, state.OldNew(firewalld.Describe(have), firewalld.Describe(after)))
	}
}

// carry reloads the firewall after the permanent steps, and then takes those that need the zone in force.
func (p *plan) carry(after ...system.Action) (state.Result, error) {
	if p.err != nil || len(p.steps)+len(after) == 0 {
		return state.Done("'%s' is already in the desired state.", p.name), p.err
	}
	steps := slices.Concat(p.steps, []system.Action{firewalld.Client().Action("--reload")}, after)
	return p.c.Act(system.InTurn(steps...), state.Done("Configuration for '%s' will change.", p.name).With(p.changes),
		state.Done("'%s' was configured.", p.name).With(p.changes))
}

func present(c *state.Context, a *zoneArgs) (_ state.Result, err error) {
	for i, text := range a.Forwards {
		if a.Forwards[i], err = firewalld.Forward(text); err != nil {
			return state.Result{}, call.BadArgument("port_fwd", "%v", err)
		}
	}
	p := newPlan(c, "zone", a.Name)
	p.list("icmp_types", "icmp-block", a.BlockICMP, a.PruneBlockICMP)
	var last []system.Action
	if a.Default {
		if was := strings.Join(p.ask("--get-default-zone"), ""); was != a.Name {
			last = append(last, firewalld.Client().Action("--set-default-zone="+a.Name))
			p.changes.Set("default", state.OldNew(value.String(was), value.String(a.Name)))
		}
	}
	if a.Masquerade != nil && *a.Masquerade != (p.setting("--query-masquerade") != nil) {
		option, did := "--remove-masquerade", "disabled"
		if *a.Masquerade {
			option, did = "--add-masquerade", "set"
		}
		p.set(option)
		p.changes.Set("masquerade", state.OldNew(value.Bool(!*a.Masquerade), value.String("Masquerading successfully "+did+".")))
	}
	p.list("ports", "port", a.Ports, a.PrunePorts)
	p.list("port_fwd", "forward-port", a.Forwards, a.PruneForwards)
	p.list("services", "service", a.Services, a.PruneServices)
	p.list("interfaces", "interface", a.Interfaces, a.PruneInterfaces)
	p.list("sources", "source", a.Sources, a.PruneSources)
	p.list("rich_rules", "rich-rule", a.RichRules, a.PruneRichRules)
	return p.carry(last...)
}

func service(c *state.Context, a *serviceArgs) (state.Result, error) {
	p := newPlan(c, "service", a.Name)
	p.list("ports", "port", a.Ports, true)
	p.list("protocols", "protocol", a.Protocols, true)
	return p.carry()
}
