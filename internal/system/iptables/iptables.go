// Package iptables manages the kernel's packet filter through iptables and ip6tables.
package iptables

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Family is "ipv4" or "ipv6".
type Family string

// Unpack reads the argument.
func (f *Family) Unpack(v value.Value) error {
	if *f = Family(value.Str(v)); *f != "ipv4" && *f != "ipv6" {
		return errors.New("expected ipv4 or ipv6")
	}
	return nil
}

func (f Family) program() string {
	if f == "ipv6" {
		return "ip6tables"
	}
	return "iptables"
}

// Client is iptables.
func Client() program.Program { return program.New("iptables", "iptables") }

// Chain is a chain of a table. With no name it is all of the table's.
type Chain struct {
	Family      Family
	Table, Name string
}

// command leaves out an empty name or position.
func (c Chain) command(verb, position string) program.Program {
	return program.New(c.Family.program(), "iptables",
		program.Options{"--wait", "-t", c.Table, verb}.Switch(c.Name, c.Name != "").Switch(position, position != "")...)
}

// Spell gives the command that Edit runs.
func (c Chain) Spell(verb, position string, r Rule) string {
	return strings.TrimSpace(fmt.Sprintf("%s --wait -t %s %s %s %s %s", process.Which(c.Family.program()), c.Table, verb, c.Name, position, r))
}

// Edit carries out a command such as "-A". The position may be empty.
func (c Chain) Edit(verb, position string, r Rule) system.Action {
	return func(w system.Writer) error {
		if w.Host().Unbooted {
			return errors.New("the running kernel is not this host's, so its firewall is left alone; manage the file of saved rules instead")
		}
		return c.command(verb, position).Action(r.Argv...)(w)
	}
}

// Has reports whether the chain has a rule. It cannot if the rule's target is yet to be made.
func (c Chain) Has(h *system.Host, r Rule) (bool, error) {
	result, err := c.command("-C", "").Query(h, r.Argv...)
	if err != nil || result.Code == 1 || result.Code == 2 && strings.Contains(result.Stderr, "does not exist") {
		return false, err
	}
	return result.Code == 0, result.Failure()
}

// Listing is a chain's policy, if it is built in, and its rules.
type Listing struct {
	Policy string
	Rules  []string
}

// List gives nil if there is no such chain.
func (c Chain) List(h *system.Host) (*Listing, error) {
	result, err := c.command("-S", "").Query(h)
	if err != nil || result.Code == 1 {
		return nil, err
	}
	var listing Listing
	for _, line := range program.Lines(result.Stdout) {
		if strings.HasPrefix(line, "-A ") {
			listing.Rules = append(listing.Rules, line)
		} else if policy, found := strings.CutPrefix(line, "-P "+c.Name+" "); found {
			listing.Policy = policy
		}
	}
	return &listing, result.Failure()
}

// Absolute gives a position as it is, unless it is negative and so counts from the end.
func (c Chain) Absolute(h *system.Host, position string) (string, error) {
	n, _ := strconv.Atoi(position) // iptables refuses what is no number.
	if n >= 0 {
		return position, nil
	}
	listing, err := c.List(h)
	if listing == nil {
		return "1", err
	}
	return strconv.Itoa(max(1, len(listing.Rules)+n+1)), err
}

// Version gives that of the family's program, such as "v1.8.9".
func (f Family) Version(h *system.Host) (string, error) {
	output, err := program.New(f.program(), "iptables").Output(h, "--version")
	return append(strings.Fields(output), "", "")[1], err
}
