package converge

import (
	"slices"
	"sync"

	"pinch/internal/diag"
	"pinch/internal/value"
)

func (c *chunk) stray(name string) error {
	return diag.At(c.argumentPos(name), c.function.Signature().Unknown(name, engineArguments()...))
}

// argumentPos returns where an argument was written, or else the function.
func (c *chunk) argumentPos(name string) diag.Pos {
	for _, i := range slices.Backward(c.declaration.items) {
		if i.arguments.Has(name) {
			return i.at.child(name).pos()
		}
	}
	return c.declaration.at.pos()
}

// entryPos returns where an entry of one of the chunk's requisites was written.
func (c *chunk) entryPos(entry value.Value) diag.Pos {
	for _, i := range c.declaration.items {
		if key := i.key(); isRequisite(key) {
			if n := value.IndexOf(value.Items(i.arguments.Get(key)), entry); n >= 0 {
				return new(i.at.child(key)).item(n).pos()
			}
		}
	}
	return c.declaration.at.pos()
}

// engineArguments are those that every state takes.
var engineArguments = sync.OnceValue(func() []string {
	return append(requisiteKinds(),
		"require_in", "watch_in", "onfail_in", "onchanges_in", "prereq_in", "listen", "listen_in", "use", "use_in",
		"onlyif", "unless", "creates", "check_cmd", "cmd_opts_exclude", "failhard", "onfail_stop", "retry", "order",
		"parallel", "aggregate", "names", "runas", "runas_password", "umask", "saltenv", "no_log", "fire_event",
		"reload_modules", "force_reload_modules", "reload_grains", "reload_pillar", "fun",
	)
})

func isEngineArgument(name string) bool { return slices.Contains(engineArguments(), name) }

// isForEngine reports whether the engine uses an argument that the function lacks.
func (c *chunk) isForEngine(name string) bool {
	return isEngineArgument(name) ||
		slices.Contains(guardOptions(), name) && (c.Args.Has("onlyif") || c.Args.Has("unless"))
}
