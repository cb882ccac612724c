// Package mine answers for a mine to which no host has published.
package mine

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

type getArgs struct {
	Target   value.Value `arg:"tgt" doc:"The hosts."`
	Function value.Value `arg:"fun" doc:"The fact."`
	Kind     string      `arg:"tgt_type=glob" doc:"The kind of target."`
	Exclude  bool        `arg:"exclude_minion=False" doc:"Leave this host out."`
}

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("mine.get", "Returns an empty dictionary: pinch has no store to which hosts publish.",
			func(*minion.Context, *getArgs) (value.Value, error) { return value.NewDict(), nil }),
	}
}
