// Package nftables manages the kernel's packet filter through nft.
package nftables

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/nested"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/render/json"
)

// Client is nft.
func Client() program.Program { return program.New("nft", "nftables") }

// Place is a table or, with a Chain, one of its chains.
type Place struct{ Family, Table, Chain string }

func (p Place) family() string {
	return strings.NewReplacer("ipv4", "ip", "ip4", "ip", "ipv6", "ip6").Replace(p.Family)
}

func (p Place) String() string { return strings.TrimSpace(p.family() + " " + p.Table + " " + p.Chain) }

// Kind is "table" or "chain".
func (p Place) Kind() string {
	if p.Chain == "" {
		return "table"
	}
	return "chain"
}

// Words refuses what nft, which parses its arguments as one script, would take for more than a word.
func Words(words ...string) error {
	for _, word := range words {
		if !regexp.MustCompile(`^[\w./+-]*$`).MatchString(word) {
			return fmt.Errorf("'%s' is not a single word to nft", word)
		}
	}
	return nil
}

// List gives the lines of a table or chain, each rule with its handle, and nil if there is none.
func (p Place) List(h *system.Host) ([]string, error) {
	if err := Words(p.Family, p.Table, p.Chain); err != nil {
		return nil, err
	}
	result, err := Client().Query(h, "--stateless", "--handle", "list "+p.Kind()+" "+p.String())
	if err != nil || strings.Contains(result.Stderr, "No such file or directory") {
		return nil, err
	}
	return program.Lines(result.Stdout), result.Failure()
}

// Do runs a command such as "add rule" on the place, with more words after it.
func (p Place) Do(command, more string) system.Action {
	return func(w system.Writer) error {
		if w.Host().Unbooted {
			return errors.New("the running kernel is not this host's, so its firewall is left alone; manage /etc/nftables.conf instead")
		}
		return Client().Action("--", command+" "+p.String()+" "+more)(w)
	}
}

// Base holds the arguments that make a base chain.
type Base struct {
	Type     string `arg:"table_type=None" doc:"For a base chain: filter, nat or route."`
	Hook     string `arg:"hook=None" doc:"Its hook, such as input."`
	Priority string `arg:"priority=None" doc:"Its priority."`
}

// AddChain creates the chain.
func (p Place) AddChain(b Base) system.Action {
	if err := Words(b.Type, b.Hook, b.Priority); err != nil {
		return system.Refuse(err)
	}
	if b == (Base{}) {
		return p.Do("add chain", "")
	}
	return p.Do("add chain", fmt.Sprintf("{ type %s hook %s priority %s; }", b.Type, b.Hook, b.Priority))
}

// Policy finds a chain's policy among the lines of List. It gives "" for none.
func Policy(lines []string) string {
	_, rest, _ := strings.Cut(strings.Join(lines, "\n"), "; policy ")
	policy, _, _ := strings.Cut(rest, ";")
	return policy
}

// SetPolicy sets that of a base chain.
func (p Place) SetPolicy(policy string) system.Action {
	if err := Words(policy); err != nil {
		return system.Refuse(err)
	}
	return p.Do("add chain", "{ policy "+strings.ToLower(policy)+"; }")
}

// Objects gives what nft lists for "tables" or "ruleset" of a family, each under its kind.
func Objects(h *system.Host, what, family string) ([]value.Value, error) {
	if err := Words(family); err != nil {
		return nil, err
	}
	output, err := Client().Output(h, "--numeric", "--json", "list "+what+" "+Place{Family: family}.family())
	if err != nil {
		return nil, err
	}
	answer, err := json.Load(&diag.Source{Name: "nft", Text: output})
	return value.Items(nested.Get(answer, "nftables", "")), err
}

// Tables describes those of a family.
func Tables(h *system.Host, family string) (*value.List, error) {
	objects, err := Objects(h, "tables", family)
	tables := value.NewList()
	for _, item := range objects {
		if entry, _ := item.(*value.Dict); entry.Dict("table") != nil {
			tables.Append(entry.Dict("table"))
		}
	}
	return tables, err
}

// Save writes all rules in force to a file that nft can load.
func Save(path string) system.Action {
	return func(w system.Writer) error {
		rules, err := Client().Output(w.Host(), "--stateless", "list ruleset")
		if err != nil {
			return err
		}
		return files.Write(w, path, files.Text("#!/usr/sbin/nft -f\nflush ruleset\n"+rules), files.Attrs{})
	}
}
