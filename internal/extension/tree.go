// Package extension loads a tree's own Python modules, and puts their
// functions where pinch's own are. It looks for a folder such as _modules only
// when a function of that kind is first asked for, and starts Python only when
// a file there may hold that function.
package extension

import (
	"cmp"
	"slices"
	"sync"

	"pinch/converge"
	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/python"
)

// Kind is a kind of module. A tree keeps each in "_" and this name.
type Kind string

// The kinds that pinch loads.
const (
	Modules   Kind = "modules"
	States    Kind = "states"
	Grains    Kind = "grains"
	Utils     Kind = "utils"
	Renderers Kind = "renderers"
	Pillar    Kind = "pillar"
	Returners Kind = "returners"
	Proxies   Kind = "proxy"
	Beacons   Kind = "beacons"
)

// traits is what differs between kinds.
type traits struct {
	// noun is what errors call a function of the kind.
	noun string
	// option lists more folders of the kind.
	option string
	// single modules are loaded once, even if the pillar uses them before the run does.
	single bool
}

func (k Kind) traits() traits { return kinds()[k] }

var kinds = sync.OnceValue(func() map[Kind]traits {
	return map[Kind]traits{
		Modules:   {"Function", "module_dirs", false},
		States:    {"State", "states_dirs", true},
		Grains:    {"Grain function", "grains_dirs", true},
		Utils:     {"Utility", "utils_dirs", true},
		Renderers: {"Renderer", "render_dirs", false},
		Pillar:    {"External pillar", "pillar_dirs", true},
		Returners: {"Returner", "returner_dirs", true},
		Proxies:   {"Proxy function", "proxy_dirs", true},
		Beacons:   {"Beacon", "beacons_dirs", true},
	}
})

// Tree is the Python of one process. It is safe for concurrent use.
type Tree struct {
	python *python.Interpreter
	states *converge.Registry
	// files is not taken from a call's context, which in a pillar file serves pillar_roots.
	files *fileserver.Server
	// device is nil on an ordinary host.
	device *device

	mu sync.Mutex
	// context is what a module sees as it loads, where the caller has none to give.
	context *minion.Context
	// envs are in order of precedence.
	envs    []string
	folders map[Kind]*folder
	// numbered holds each module under the numbers by which Python knows it.
	numbered []*module
	sources  map[string]*diag.Source
	// grainFaults say why functions of _grains gave nothing when they last ran.
	grainFaults []error
	// epoch counts the reloads.
	epoch int
}

// Attach puts the Python of c's tree into its registries. It reads nothing yet.
func Attach(c *minion.Context, states *converge.Registry) *Tree {
	t := &Tree{
		python:  python.New(cmp.Or(c.Opts.Text("python_executable"), "python3"), c.Log),
		states:  states,
		files:   c.Files,
		context: c,
		envs:    []string{c.Saltenv},
		folders: map[Kind]*folder{},
		sources: map[string]*diag.Source{},
	}
	c.Extensions = t
	c.Functions.Overlay = overlay[*minion.Function]{t, Modules, t.executionFunction}
	states.Overlay = t.stateOverlay()
	c.Host.AtExit(func() error {
		defer t.python.Close()
		return t.disconnect()
	})
	return t
}

// Use implements minion.Extensions. The environment named last wins, as the one synced last does in Salt.
func (t *Tree) Use(c *minion.Context, env string) error {
	t.mu.Lock()
	t.context = c
	known := slices.Contains(t.envs, env)
	t.mu.Unlock()
	if known {
		return nil
	}
	var found []Kind
	for kind := range kinds() {
		if t.files.HasDir(env, "_"+string(kind)) {
			found = append(found, kind)
		}
	}
	t.mu.Lock()
	t.envs = slices.Insert(slices.Clone(t.envs), 0, env)
	t.mu.Unlock()
	if t.forget(found); slices.Contains(found, Grains) {
		return c.ReloadGrains()
	}
	return nil
}

// Reload implements minion.Extensions.
func (t *Tree) Reload() {
	var all []Kind
	for kind := range kinds() {
		all = append(all, kind)
	}
	t.forget(all)
}

func (t *Tree) forget(kinds []Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, kind := range kinds {
		if kind != Proxies { // It holds the connection.
			delete(t.folders, kind)
			t.epoch++
		}
	}
}

func (t *Tree) loadingContext() *minion.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.context.Unblocked()
}
