// Package minion is the context in which execution functions and states run:
// the configuration, grains, pillar, files and functions of this host.
package minion

import (
	"fmt"
	"sync"
	"sync/atomic"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/capable"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/mask"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/target"
	"pinch/internal/value"
	"pinch/render"
)

// Function is an execution function. Declare one with call.Declare.
type Function = call.Func[*Context, value.Value]

// Minion is what all calls of one process share.
type Minion struct {
	Config    *config.Config
	Log       *diag.Log
	Renderer  *render.Renderer
	Functions *call.Registry[*Function]
	// States describes the state functions.
	States call.Catalog
	// Extensions is the tree's own Python.
	Extensions Extensions
	// Secrets is nil if masking is off.
	Secrets *mask.Secrets
	// Progress, if set, gets a line for each state as it runs.
	Progress func(line string)
	// PillarFiles serves pillar_roots.
	PillarFiles *fileserver.Server
	GitPillar   GitPillar
	// Carried, if set, returns the download that a bundle holds for a URL, or nil.
	Carried func(url string) *fileserver.File
	// CarriedFolder, if set, returns a bundle's copy of a folder that an external pillar reads.
	CarriedFolder func(path string) (fileserver.Root, error)
	// LoadGrains and CompilePillar come from the layers above.
	LoadGrains    func(*Context) (*value.Dict, error)
	CompilePillar func(c *Context, under, override *value.Dict) (*value.Dict, error)
	// Master returns this host as the control node of a fleet, with the configuration in "master".
	Master func() (*Context, error)
	// Reconfigure returns this host with the options of one more file.
	Reconfigure func(path string) (*Context, error)
	// Grains changes in place, on a reload or by grains.set.
	Grains *value.Dict
}

// Context is the setting of one call. Copy it to change a field for a nested call.
type Context struct {
	*Minion
	Host *system.Host
	// Files serves salt://, and Saltenv is the environment of a URL that names none.
	Files   *fileserver.Server
	Saltenv string
	// Opts is the configuration as templates see it. It is the only place that
	// shows whether a run is a dry one, and states must not look.
	Opts *value.Dict
	// Retcode is where SetRetcode writes. For the function named on the command
	// line, it is what the process exits with under --retcode-passthrough.
	Retcode *int
	// Direct is set for the function named on the command line.
	Direct bool
	// Early is set while the grains or the pillar are being put together.
	Early bool
	// Mocked makes a run call no state function.
	Mocked bool
	// OnTrial makes all that has an effect fail with ErrOnTrial.
	OnTrial bool
	found   *sync.Map

	pillar *lazyPillar
	// depth counts the calls of execution functions that this one is within.
	depth int
}

// maxDepth stops a file that renders or applies itself.
const maxDepth = 50

type lazyPillar struct {
	mu              sync.Mutex
	under, override *value.Dict
	data            *value.Dict
	err             error
	compiling       atomic.Pointer[Context]
}

// NewContext returns the context of a call from the command line.
func (m *Minion) NewContext(host *system.Host, files *fileserver.Server) *Context {
	pillar := &lazyPillar{under: m.Config.Given.Dict("pillar"), override: m.Config.Given.Dict("pillar_override")}
	return &Context{Minion: m, Host: host, Files: files, Saltenv: m.Config.Saltenv(), Opts: m.Config.Opts, pillar: pillar}
}

// SetRetcode reports that the call failed although it returns a value.
func (c *Context) SetRetcode(code int) {
	if c.Retcode != nil {
		*c.Retcode = code
	}
}

// Report gives what cmd.run_all would for a program that has run, and fails the call as that does.
func (c *Context) Report(ran process.Result) *value.Dict {
	c.SetRetcode(ran.Code)
	return ran.Dict()
}

// RunStep runs a program that changes the host, and gives its Report. A status of failure is in that, and so no error.
func (c *Context) RunStep(step func(system.Writer) (process.Result, error)) (*value.Dict, error) {
	ran, err := system.Write(c.Host, step)
	if ran.Code > 0 && c.Host.Context.Err() == nil {
		err = nil
	}
	return c.Report(ran), err
}

// Call runs an execution function by name. It is for names that the user
// wrote; Go code calls internal/system instead.
func (c *Context) Call(name string, args call.Args) (value.Value, error) {
	result, _, err := c.CallForRetcode(name, args)
	return result, err
}

// CallForRetcode is Call, and also returns what the function would exit with.
func (c *Context) CallForRetcode(name string, args call.Args) (result value.Value, retcode int, err error) {
	function, err := c.Functions.Lookup(name)
	if err != nil {
		return nil, 0, err
	}
	return c.CallFunction(function, args)
}

// CallFunction is CallForRetcode for a function that has been looked up.
func (c *Context) CallFunction(function *Function, args call.Args) (result value.Value, retcode int, err error) {
	if c.OnTrial && !function.Pure {
		return nil, 0, ErrOnTrial
	}
	if c.depth >= maxDepth {
		return nil, 0, fmt.Errorf("calls of %s are nested more than %d levels deep; does a file render or apply itself?", function.Name, maxDepth)
	}
	nested := *c
	nested.depth++
	nested.Retcode, nested.Direct = &retcode, false
	result, err = function.Call(&nested, args)
	return value.OrNone(result), retcode, err
}

// Resolve returns nil if the function exists, and the host has the program that it needs.
func (c *Context) Resolve(name string) error {
	function, err := c.Functions.Lookup(name)
	if err == nil && function.Available != nil {
		err = function.Available()
	}
	return err
}

// Modules lists the execution modules.
func (c *Context) Modules() []string { return c.Functions.Modules() }

// Names lists the functions of an execution module.
func (c *Context) Names(module string) []string { return c.Functions.Names(module) }

// Scope returns what a template sees in this context.
func (c *Context) Scope() (*render.Scope, error) {
	pillar, err := c.Pillar()
	if err != nil {
		return nil, err
	}
	scope := &render.Scope{
		Context: c.Host.Context, Log: c.Log, Files: c.Files, Saltenv: c.Saltenv, InPillar: c.Files == c.PillarFiles,
		Host: c.Host, Salt: c, Opts: c.Opts, Grains: c.Grains, Pillar: pillar,
		Capable: capable.New(c.Functions, c.States, c.Opts, pillar),
	}
	if c.Extensions != nil {
		scope.Proxy = c.Extensions.Proxy(c)
		scope.Foreign = func(name string) (render.Foreign, error) { return c.Extensions.Renderer(c, name) }
	}
	return scope, nil
}

// RenderText renders a file template with the engine that "template:" names.
func (c *Context) RenderText(engine string, t *render.Template) (string, error) {
	scope, err := c.Scope()
	if err != nil {
		return "", err
	}
	return c.Renderer.Text(scope, t, engine)
}

// RenderPaths renders arguments in place, if an engine is named. vars may be nil.
func (c *Context) RenderPaths(engine string, vars *value.Dict, paths ...*string) (err error) {
	for _, path := range paths {
		if engine != "" && err == nil {
			*path, err = c.RenderText(engine, &render.Template{Source: &diag.Source{Name: "a path", Text: *path}, Vars: vars})
		}
	}
	return err
}

// RenderData renders an SLS through its own pipeline, or else through
// pipeline, or else through the configured one.
func (c *Context) RenderData(pipeline string, t *render.Template) (*render.Document, error) {
	scope, err := c.Scope()
	if err != nil {
		return nil, err
	}
	if pipeline == "" {
		pipeline = c.Opts.Text("renderer")
	}
	return c.Renderer.Data(scope, t, pipeline)
}

// Target returns this host as top files see it.
func (c *Context) Target() (target.Host, error) {
	pillar, err := c.Pillar()
	return target.Host{ID: c.Config.ID(), Grains: c.Grains, Pillar: pillar, Nodegroups: c.Opts.Dict("nodegroups")}, err
}

// Isolated returns a context for another goroutine, with its own copy of all
// that a template can change.
func (c *Context) Isolated() *Context {
	pillar, _ := c.Pillar() // A run starts only once the pillar has compiled.
	isolated := c.WithPillar(pillar.DeepCopy())
	isolated.Minion, isolated.Host, isolated.Opts = new(*c.Minion), new(*c.Host), c.Opts.DeepCopy()
	isolated.Grains = c.Grains.DeepCopy()
	isolated.Host.Grain = isolated.Grains.Get
	return isolated
}

// As returns a context in which templates see the grains and the ID of another
// host. Commands still run on this one.
func (c *Context) As(grains *value.Dict) *Context {
	other := *c
	other.Minion, other.Opts = new(*c.Minion), c.Opts.Clone().Set("id", grains.Get("id")).Set("grains", grains)
	other.Config, other.Grains = new(*c.Config), grains
	other.Config.Opts = other.Opts
	return &other
}

// ReloadGrains reads the grains again.
func (c *Context) ReloadGrains() error {
	grains, err := c.LoadGrains(c)
	if err != nil {
		return fmt.Errorf("cannot load the grains: %w", err)
	}
	*c.Grains = *grains
	return nil
}
