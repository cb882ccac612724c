package cli

import (
	"slices"
	"strings"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/extension"
	"pinch/internal/extpillar"
	"pinch/internal/grains"
	"pinch/internal/minion"
	devicemod "pinch/internal/modules/device"
	testmod "pinch/internal/modules/test"
	"pinch/internal/value"
	"pinch/states/device"
)

// addModules gives a context its functions, states, grains and pillar: pinch's own, under the tree's.
func addModules(c *minion.Context) (tree *extension.Tree) {
	stateTable := stateModules()
	states := call.NewRegistry("State", stateTable)
	functionTable := executionModules(states)
	c.Functions, c.States = call.NewRegistry("Function", functionTable), states
	tree = extension.Attach(c, states)
	if c.Config.IsProxy() {
		tree.ExpectDevice()
		proxy := devicemod.Proxy(tree.CallDevice)
		stateTable["pkg"], stateTable["service"] = device.Pkg, device.Service
		functionTable["pkg"], functionTable["service"] = proxy.Pkg, proxy.Service
		functionTable["test"] = func() []*minion.Function { return proxy.Test(testmod.Functions()) }
	}
	if c.CompilePillar == nil {
		c.CompilePillar = tree.ExternalPillar(extpillar.Load, extpillar.Has).CompilePillar
	}
	c.LoadGrains = func(c *minion.Context) (*value.Dict, error) {
		return grains.Load(c.Host, c.Config, func(core *value.Dict) { tree.AddGrains(c, core) })
	}
	return tree
}

// lookUp finds the function that the command line names. It may be in another
// environment of the top file, from which Salt would have synced it.
func lookUp(c *minion.Context, name string) (*minion.Function, error) {
	if function, ok := c.Functions.Find(name); ok {
		return function, nil
	}
	for _, env := range converge.TopEnvs(c) {
		if err := c.Extensions.Use(c, env); err != nil {
			return nil, err
		}
	}
	return c.Functions.Lookup(name)
}

// returners are those of --return. The option of that name is for the jobs of a master.
func returners(c *minion.Context) []string {
	return slices.DeleteFunc(strings.Split(c.Opts.Text("__return"), ","), func(name string) bool { return name == "" })
}

// checkReturners comes before the run, so that a misspelled name cannot lose its report.
func checkReturners(c *minion.Context) error {
	for _, name := range returners(c) {
		if _, err := c.Extensions.Returner(c, name); err != nil {
			return err
		}
	}
	return nil
}

// sendToReturners reports whether all of them took the result.
func sendToReturners(c *minion.Context, result value.Value, retcode int) bool {
	sent := true
	for _, name := range returners(c) {
		send, err := c.Extensions.Returner(c, name)
		if err == nil {
			err = send(withMetadata(c, result, retcode).Set("success", value.Bool(retcode == exitOK)))
		}
		if err != nil {
			c.Log.Errorf("The returner %s failed: %v", name, err)
			sent = false
		}
	}
	return sent
}
