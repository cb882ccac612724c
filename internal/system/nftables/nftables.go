// Package nftables manages the kernel's packet filter through nft.
package nftables

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func client() program.Program { return program.New("nft", "nftables") }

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
	result, err := client().Query(h, "--stateless", "--handle", "list "+p.Kind()+" "+p.String())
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
		return client().Action("--", command+" "+p.String()+" "+more)(w)
	}
}

// Handle finds a rule among the lines of List, however nft orders and brackets its values. It gives "" for none.
func Handle(lines []string, rule string) string {
	essence := func(rule string) []string {
		plain := strings.NewReplacer("{", "", "}", "", ",", " ", `"`, "", "meta ", "", "/32 ", " ", "/128 ", " ").Replace(rule + " ")
		words := strings.Fields(plain)
		for i := range words {
			words[i] = qualify(words, i)
		}
		return slices.Sorted(slices.Values(words))
	}
	for _, line := range lines {
		if text, handle, _ := strings.Cut(line, "# handle "); slices.Equal(essence(text), essence(rule)) {
			return handle
		}
	}
	return ""
}

// qualify ties a value to the selector before it, so that a source is not taken for a destination.
func qualify(words []string, i int) string {
	for _, word := range slices.Backward(words[:i]) {
		for _, selector := range []string{"saddr", "daddr", "sport", "dport", "iifname", "oifname"} {
			if strings.HasSuffix(word, selector) {
				return selector + " " + words[i]
			}
		}
	}
	return words[i]
}

// Rule makes a rule of a state's arguments.
func (p Place) Rule(options *value.Dict) (string, error) {
	options = options.Clone()
	protocol := options.Text("proto")
	ports := func(end string) string { return protocol + " " + end + " { %s }" }
	var parts []string
	if options.Delete("proto"); protocol != "" && !slices.ContainsFunc([]string{"dport", "sport", "dports", "sports", "icmp-type", "icmpv6-type"}, options.Has) {
		parts = append(parts, "meta l4proto "+protocol)
	}
	for _, option := range [][2]string{
		{"if", "meta iifname %s"}, {"of", "meta oifname %s"}, {"connstate", "ct state { %s }"}, {"icmp-type", "icmp type { %s }"},
		{"icmpv6-type", "icmpv6 type { %s }"}, {"pkttype", "meta pkttype { %s }"}, {"counter", "counter%.0s"},
		{"saddr source", p.family() + " saddr %s"}, {"daddr destination", p.family() + " daddr %s"},
		{"dport dports", ports("dport")}, {"sport sports", ports("sport")}, {"jump j target", "%s"},
		{"redirect-to to-port", "redirect to %s"}, {"to-source to-destination", "%s"}, {"reject-with", "reject with %s"}, {"match", ""},
	} {
		for key := range strings.FieldsSeq(option[0]) {
			if v := options.Delete(key); v != nil && option[1] != "" {
				text := strings.Join(value.Strings(v), ", ")
				if strings.Contains(option[1], "port {") {
					text = strings.ReplaceAll(text, ":", "-")
				}
				parts = append(parts, fmt.Sprintf(option[1], text))
			}
		}
	}
	rule := strings.Join(parts, " ")
	switch {
	case options.Len() > 0:
		return "", fmt.Errorf("a rule of nftables has no argument %s", value.Repr(options.Keys()[0]))
	case rule == "" || strings.ContainsAny(rule, ";#\n"):
		return "", fmt.Errorf("'%s' is not one rule", rule)
	}
	return rule, nil
}

// Save writes all rules in force to a file that nft can load.
func Save(path string) system.Action {
	return func(w system.Writer) error {
		rules, err := client().Output(w.Host(), "--stateless", "list ruleset")
		if err != nil {
			return err
		}
		return files.Write(w, path, files.Text("#!/usr/sbin/nft -f\nflush ruleset\n"+rules), files.Attrs{})
	}
}
