package iptables

import (
	"cmp"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/internal/words"
)

// Tables describes the chains of each table in force.
func (f Family) Tables(h *system.Host) (*value.Dict, error) {
	dump, err := f.dump(h)
	return describe(dump), err
}

// SavedTables is Tables for a file, by default the distribution's.
func (f Family) SavedTables(h *system.Host, path string) (_ *value.Dict, err error) {
	if path == "" {
		if path, err = f.SaveFile(h); err != nil {
			return nil, err
		}
	}
	saved, err := files.ReadFile(h, path)
	return describe(string(saved)), err
}

func describe(dump string) *value.Dict {
	tables, chains := value.NewDict(), value.NewDict()
	for _, line := range program.Lines(strings.TrimPrefix(dump, "\ufeff")) {
		argv, _ := words.Split(strings.TrimSpace(line))       // Only a remark has a lone quote.
		if len(argv) > 0 && strings.HasPrefix(argv[0], "[") { // The counters of a rule.
			argv = argv[1:]
		}
		switch argv = append(argv, "", "", ""); {
		case strings.HasPrefix(argv[0], "*"):
			chains = value.NewDict()
			tables.Set(argv[0][1:], chains)
		case strings.HasPrefix(argv[0], ":"):
			packets, bytes, _ := strings.Cut(strings.Trim(argv[2], "[]"), ":")
			chains.Set(argv[0][1:], value.NewDict().Set("policy", value.String(argv[1])).Set("packet count", value.String(packets)).
				Set("byte count", value.String(bytes)).Set("rules", value.NewList()).Set("rules_comment", value.NewDict()))
		case argv[0] == "-A" && chains.Has(argv[1]):
			chain, rule := chains.Dict(argv[1]), describeRule(argv[2:len(argv)-3])
			chain.Set("rules", value.NewList(append(value.Items(chain.Get("rules")), rule)...))
			if comments := value.Items(rule.Get("comment")); comments != nil {
				chain.Dict("rules_comment").Put(comments[0], rule)
			}
		}
	}
	return tables
}

// describeRule gives the list of each option's values, under Salt's name for it.
func describeRule(argv []string) *value.Dict {
	names := map[string]string{
		"p": "protocol", "s": "source", "d": "destination", "i": "in-interface", "o": "out-interface", "m": "match", "j": "jump", "g": "goto",
		"f": "fragment", "sport": "source_port", "dport": "destination_port", "sports": "source-ports", "dports": "destination-ports",
	}
	rule := value.NewDict()
	for i := 0; i < len(argv); {
		var parts []string
		if argv[i] == "!" && i+1 < len(argv) {
			parts, i = []string{"!"}, i+1
		}
		option := strings.TrimLeft(argv[i], "-")
		for i++; i < len(argv) && argv[i] != "!" && (!strings.HasPrefix(argv[i], "-") || option == "comment" && parts == nil); i++ {
			parts = append(parts, argv[i])
		}
		name := cmp.Or(names[option], option)
		rule.Set(name, value.StringList(append(value.Strings(rule.Get(name)), strings.Join(parts, " "))...))
	}
	return rule
}
