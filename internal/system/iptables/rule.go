package iptables

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
	"pinch/internal/words"
)

// Rule is the matches and the target of a rule.
type Rule struct {
	Argv []string
	// parts spell it as Salt's comments do.
	parts []string
}

func (r Rule) String() string { return strings.Join(r.parts, " ") }

// targetOptions must follow --jump, and so come last, in this order.
const targetOptions = `j jump add-set and-mark and-tos checksum-fill clamp-mss-to-pmtu clustermac ctevents ctmask del-set ecn-tcp-remove exist
	expevents gateway hash-init hashmode helper label local-node log-ip-options log-level log-prefix log-tcp-options log-tcp-sequence log-uid
	map-set mask mss new nfmask nflog-group nflog-prefix nflog-range nflog-threshold nodst notrack on-ip on-port or-mark or-tos persistent
	queue-balance queue-bypass queue-num random random-fully rateest-ewmalog rateest-interval rateest-name reject-with restore restore-mark
	sack-perm save-mark selctx set-class set-dscp set-dscp-class set-mark set-mss set-tos set-xmark strip-options timeout timestamp to
	to-destination to-ports to-source total-nodes tproxy-mark ttl-dec ttl-inc ttl-set type ulog-cprange ulog-nlgroup ulog-prefix ulog-qthreshold
	wscale xor-mark xor-tos zone zone-orig zone-reply dst-pfx hl-dec hl-inc hl-set queue-cpu-fanout src-pfx to-port`

// ParseRule reads a rule that is written as for the command line.
func ParseRule(text string) (Rule, error) {
	argv, err := words.Split(text)
	return Rule{argv, []string{text}}, err
}

type builder struct {
	Rule
	left *value.Dict
	err  error
}

// BuildRule makes a rule of a state's arguments, each of which is an option of iptables.
func BuildRule(options *value.Dict) (Rule, error) {
	b := builder{left: options.Clone()}
	b.left.Delete("state") // Salt keeps that name to itself, and so has connstate.
	b.rename("target", "jump")
	if b.left.Text("match") != "policy" {
		b.rename("proto", "protocol")
	}
	b.take("if", "-i")
	b.take("of", "-o")
	b.take("protocol", "-p")
	for _, match := range strings.FieldsFunc(commas(b.left.Delete("match")), func(r rune) bool { return r == ',' }) {
		if b.add("-m " + match); b.left.Has("name_") && slices.Contains([]string{"pknock", "quota2", "recent"}, strings.TrimSpace(match)) {
			b.take("name_", "--name")
		}
	}
	for _, set := range value.Strings(b.left.Delete("match-set")) {
		b.add("-m set " + negatable("--match-set", set))
	}
	b.takeWith("state", "connstate", "--state")
	b.take("dport", "--dport")
	b.take("sport", "--sport")
	b.takeWith("multiport", "dports", "--dports")
	b.takeWith("multiport", "sports", "--sports")
	if comment := b.left.Delete("comment"); comment != nil {
		b.load("comment")
		b.addText("--comment", value.Str(comment), true)
	}
	b.take("set", "--match-set")
	last := strings.Fields(targetOptions)
	for _, key := range value.Strings(value.NewList(b.left.Keys()...)) {
		if !slices.Contains(last, key) {
			b.take(key, "--"[:min(len(key), 2)]+key)
		}
	}
	for _, key := range last {
		if text := b.left.Text(key); text != "" && (key == "log-prefix" || key == "nflog-prefix") {
			b.addText("--"+key, text, strings.ContainsAny(text, " \t"))
		} else if b.left.Has(key) {
			b.add(strings.TrimSpace("--" + key + " " + text))
		}
	}
	return b.Rule, b.err
}

func commas(v value.Value) string { return strings.Join(value.Strings(v), ",") }

// negatable moves a leading "!" or "not" of a value in front of its option.
func negatable(option, text string) string {
	for _, negation := range []string{"!", "not"} {
		if rest, found := strings.CutPrefix(text, negation); found {
			return "! " + option + " " + strings.TrimSpace(rest)
		}
	}
	return strings.TrimSpace(option + " " + text)
}

func (b *builder) rename(from, to string) {
	if v := b.left.Delete(from); v != nil {
		b.left.Set(to, v)
	}
}

func (b *builder) add(part string) {
	argv, err := words.Split(part)
	if err != nil {
		b.err = errors.Join(b.err, fmt.Errorf("%s: %w", part, err))
	}
	b.Argv, b.parts = append(b.Argv, argv...), append(b.parts, part)
}

// addText adds free text as one word. Trees often put it in quotes of their own.
func (b *builder) addText(option, text string, quoted bool) {
	shown := text
	if quoted {
		shown = `"` + text + `"`
	}
	if len(text) > 1 && text[0] == '"' && strings.HasSuffix(text, `"`) {
		text = text[1 : len(text)-1]
	}
	b.Argv, b.parts = append(b.Argv, option, text), append(b.parts, option+" "+shown)
}

func (b *builder) take(key, option string) {
	if v := b.left.Delete(key); v != nil {
		b.add(negatable(option, commas(v)))
	}
}

func (b *builder) takeWith(match, key, option string) {
	if b.left.Has(key) {
		b.load(match)
		b.take(key, option)
	}
}

func (b *builder) load(match string) {
	if !slices.Contains(b.parts, "-m "+match) {
		b.add("-m " + match)
	}
}
