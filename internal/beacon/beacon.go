// Package beacon watches this host, and tells of what it sees as events.
package beacon

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// look returns the data of the events since it was last called. An entry "tag" goes at the end of the event's tag.
type look func(c *minion.Context) ([]*value.Dict, error)

// Beacon is one entry of the option "beacons".
type Beacon struct {
	Name string
	// Interval is the pause between two looks. It is 0 for a look that itself waits.
	Interval time.Duration
	// Quiet drops what is seen during a state run.
	Quiet bool
	// Echoes says that a reaction's own work can fire it again.
	Echoes bool
	Look   look
}

// Foreign finds a tree's own beacon, and gives it its settings as written. It returns nil if there is none.
type Foreign func(c *minion.Context, name string, settings value.Value) (func(*minion.Context) ([]*value.Dict, error), error)

type commonArgs struct {
	Interval float64     `arg:"interval=0"`
	Quiet    bool        `arg:"disable_during_state_run=False"`
	Enabled  bool        `arg:"enabled=True"`
	Module   string      `arg:"beacon_module=None"`
	Own      *value.Dict `arg:"**kwargs"`
}

func builtIn() map[string]func(*minion.Context, *value.Dict) (look, error) {
	return map[string]func(*minion.Context, *value.Dict) (look, error){
		"diskusage": diskUsage, "inotify": bound(inotify), "load": bound(load), "memusage": bound(memoryUsage),
		"mine": bound(mineChanges), "ps": bound(processes), "service": bound(service),
	}
}

func bound[A any](open func(*minion.Context, *A) (look, error)) func(*minion.Context, *value.Dict) (look, error) {
	return func(c *minion.Context, settings *value.Dict) (look, error) {
		a, err := call.Bind[A]("it", call.Args{Keywords: settings})
		if err != nil {
			return nil, err
		}
		return open(c, a)
	}
}

// Open reads a beacon's settings. It returns nil for one that is not enabled. What it holds is freed with c's host.
func Open(c *minion.Context, name string, settings value.Value, foreign Foreign) (*Beacon, error) {
	given := call.Mixed(settings)
	common, err := call.Bind[commonArgs]("it", call.Args{Keywords: given.Keywords})
	if len(given.Positional) > 0 {
		err = errors.New("each item of its settings is written 'name: value'")
	}
	if err != nil || !common.Enabled {
		return nil, err
	}
	module := cmp.Or(common.Module, name)
	usual, _ := value.AsFloat(c.Opts.Get("loop_interval"))
	if module == "mine" {
		usual = 10 // Each look is a request to a store that all hosts share.
	}
	b := &Beacon{Name: name, Quiet: common.Quiet, Interval: time.Duration(cmp.Or(max(common.Interval, 0), max(usual, 0), 1) * float64(time.Second))}
	if b.Look, err = foreign(c, module, settings); b.Look != nil || err != nil {
		return b, err
	}
	open := builtIn()[module]
	if open == nil {
		return nil, (&diag.Error{Err: fmt.Errorf("there is no beacon '%s'", module)}).WithHint(diag.DidYouMean(module, slices.Collect(maps.Keys(builtIn()))))
	}
	if module == "inotify" {
		b.Interval, b.Echoes = 0, true
	}
	b.Look, err = open(c, common.Own)
	return b, err
}
