package nftables

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/nftables"
	"pinch/internal/value"
)

type buildArgs struct {
	Table    string    `arg:"table=None" doc:"With full, the table."`
	Chain    string    `arg:"chain=None" doc:"With full, the chain."`
	Command  string    `arg:"command=None" doc:"With full, add or insert."`
	Position string    `arg:"position=''" doc:"With insert, the handle of a rule."`
	Full     call.Flag `arg:"full=None" doc:"Give the whole command."`
	familyArgs
	Options *value.Dict `arg:"**kwargs" doc:"The parts of the rule."`
}

func build(_ *minion.Context, a *buildArgs) (value.Value, error) {
	place := nftables.Place{Family: a.Family, Table: a.Table, Chain: a.Chain}
	rule, err := place.Rule(a.Options)
	if a.Full {
		if a.Table == "" || a.Chain == "" || a.Command == "" {
			return nil, call.BadArgument("full", "a whole command needs a table, a chain and a command")
		}
		command := strings.ToLower(a.Command)
		if command == "insert" && a.Position != "" {
			rule = "position " + a.Position + " " + rule
		}
		rule = "nft " + command + " rule " + place.String() + " " + rule
	}
	return outcome(true, "Successfully built rule").Set("rule", value.String(rule)), err
}
