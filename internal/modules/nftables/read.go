package nftables

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/system/nftables"
	"pinch/internal/value"
)

func reading() []*minion.Function {
	return []*minion.Function{
		call.Declare("nftables.version", "Gives nft's version.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			output, err := nftables.Client().Output(c.Host, "--version")
			version, _, _ := strings.Cut(strings.TrimPrefix(output, "nftables "), " ")
			return value.String(version), err
		}),
		call.Declare("nftables.list_tables", "Describes each table of a family.", func(c *minion.Context, a *familyArgs) (value.Value, error) {
			return nftables.Tables(c.Host, a.Family)
		}),
		call.Declare("nftables.get_rules", "Gives each table of a family, as text.", rules),
		call.Declare("nftables.get_rules_json", "Gives all that a family has, as nft's data.", func(c *minion.Context, a *familyArgs) (value.Value, error) {
			objects, err := nftables.Objects(c.Host, "ruleset", a.Family)
			return value.NewList(objects...), err
		}),
		call.Declare("nftables.get_saved_rules", "Gives the lines of the file of saved rules, less its remarks.", savedRules),
		onPlace("check_table", "Tells whether a table exists.", check[*tableArgs]),
		onPlace("check_chain", "Tells whether a chain exists.", check[*chainArgs]),
		onPlace("check", "Tells whether a chain has a rule.", func(s seen, a *ruleArgs) (value.Value, error) {
			has := s.handle(string(a.Rule)) != ""
			return outcome(has, "Rule %s in %s %s", a.Rule, s.spelled(), existence(has)), nil
		}),
		onPlace("get_rule_handle", "Gives the handle of a rule.", func(s seen, a *ruleArgs) (value.Value, error) {
			if handle := s.handle(string(a.Rule)); handle != "" {
				return value.NewDict().Set("result", value.True).Set("handle", value.String(handle)), nil
			}
			return outcome(false, "Could not find rule %s", a.Rule), nil
		}),
		onPlace("get_policy", "Gives the policy of a chain, or None.", func(s seen, _ *chainArgs) (value.Value, error) {
			if policy := nftables.Policy(s.lines); policy != "" {
				return value.String(policy), nil
			}
			return value.None, nil
		}),
	}
}

func existence(exists bool) string {
	if exists {
		return "exists"
	}
	return "does not exist"
}

func check[A any](s seen, _ A) (value.Value, error) { return s.say(s.exists, existence(s.exists)), nil }

func rules(c *minion.Context, a *familyArgs) (value.Value, error) {
	tables, err := nftables.Tables(c.Host, a.Family)
	for i := 0; i < tables.Len() && err == nil; i++ {
		var text string
		table := nftables.Place{Family: a.Family, Table: tables.Items[i].(*value.Dict).Text("name")}
		text, err = nftables.Client().Output(c.Host, "--numeric", "list table "+table.String())
		tables.Items[i] = value.String(strings.TrimSpace(text))
	}
	return tables, err
}

type savedArgs struct {
	File string `arg:"conf_file='/etc/nftables.conf'" doc:"The file."`
}

func savedRules(c *minion.Context, a *savedArgs) (value.Value, error) {
	text, err := files.ReadFile(c.Host, a.File)
	lines := value.NewList()
	for line := range strings.Lines(string(text)) {
		if bare := strings.TrimSpace(line); bare != "" && bare[0] != '#' {
			lines.Append(value.String(line))
		}
	}
	return lines, err
}
