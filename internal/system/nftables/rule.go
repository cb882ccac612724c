package nftables

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Handle finds a rule among the lines of List, however nft spells it. It gives "" for none.
func (p Place) Handle(h *system.Host, lines []string, rule string) string {
	if handle := match(lines, rule); handle != "" || lines == nil || OneRule(rule) != nil {
		return handle
	}
	return match(lines, p.respell(h, rule))
}

// respell has nft add a rule to the empty firewall of a new network namespace, and so learns that "ssh" is listed
// as 22. It gives "" where that cannot be done, as for a rule that names a set.
func (p Place) respell(h *system.Host, rule string) string {
	table := Place{Family: p.Family, Table: p.Table}.String()
	script := "add table " + table + "; add chain " + p.String()
	for _, target := range regexp.MustCompile(`\b(?:jump|goto) +([\w./-]+)`).FindAllStringSubmatch(rule, -1) {
		script += "; add chain " + table + " " + target[1]
	}
	add := "add rule " + p.String() + " "
	output, _ := program.New("unshare", "util-linux", "--net", "nft", "--stateless", "--echo").Output(h, "--", script+"; "+add+rule)
	_, spelled, _ := strings.Cut(output, add)
	spelled, _, _ = strings.Cut(spelled, "\n")
	return spelled
}

// match passes over how nft orders and brackets the values of a rule.
func match(lines []string, rule string) string {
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
				if strings.HasSuffix(option[1], "addr %s") && strings.Contains(text, ",") && !strings.Contains(text, "{") {
					text = "{ " + text + " }"
				}
				parts = append(parts, fmt.Sprintf(option[1], text))
			}
		}
	}
	rule := strings.Join(parts, " ")
	if options.Len() > 0 {
		return "", fmt.Errorf("a rule of nftables has no argument %s", value.Repr(options.Keys()[0]))
	}
	return rule, OneRule(rule)
}

// OneRule refuses what nft would take for more or less than that.
func OneRule(rule string) error {
	if rule == "" || strings.ContainsAny(rule, ";#\n") {
		return fmt.Errorf("'%s' is not one rule", rule)
	}
	return nil
}
