// Package sysctl holds the execution functions for kernel parameters.
package sysctl

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/sysctl"
	"pinch/internal/value"
)

// Functions returns the sysctl module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("sysctl.get", "Gives the value of a kernel parameter, or '' if there is none.", get),
		call.Declare("sysctl.show", "Gives all parameters of the kernel, or of a file.", show),
		call.Declare("sysctl.assign", "Sets a kernel parameter until the next boot.", assign),
		call.Declare("sysctl.persist", "Sets a kernel parameter, now and for the next boot.", persist),
		call.Declare("sysctl.default_config", "Names the file that keeps parameters over a boot.", defaultConfig),
	}
}

type (
	getArgs struct {
		Name string `arg:"name" doc:"The parameter."`
	}
	assignArgs struct {
		getArgs
		Value string `arg:"value" doc:"Its value."`
	}
	persistArgs struct {
		assignArgs
		Config string `arg:"config=None" doc:"The file that keeps it."`
	}
	showArgs struct {
		File value.Value `arg:"config_file=False" doc:"A file to read in place of the kernel."`
	}
)

func get(c *minion.Context, a *getArgs) (value.Value, error) {
	text, err := sysctl.Get(c.Host, a.Name)
	if err != nil { // Templates probe for parameters.
		c.Log.Warnf("%v", err)
	}
	return value.String(text), nil
}

func show(c *minion.Context, a *showArgs) (value.Value, error) {
	settings := value.NewDict()
	if !value.Truth(a.File) {
		for _, setting := range sysctl.All() {
			settings.Set(setting[0], value.String(setting[1]))
		}
		return settings, nil
	}
	config, _, err := files.ReadText(c.Host, value.Str(a.File))
	for line := range strings.Lines(config) {
		if name, text, ok := sysctl.Setting(line); ok {
			settings.Set(name, value.String(text))
		}
	}
	return settings, err
}

func assign(c *minion.Context, a *assignArgs) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		return value.NewDict().Set(a.Name, value.String(a.Value)), sysctl.Assign(w, a.Name, a.Value)
	})
}

func persist(c *minion.Context, a *persistArgs) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		plan, err := sysctl.Persist(w.Host(), a.Name, a.Value, a.Config)
		if err != nil || plan.Done() {
			return value.String("Already set"), err
		}
		return value.String("Updated"), plan.Apply(w)
	})
}

func defaultConfig(*minion.Context, *call.NoArgs) (value.Value, error) {
	return value.String(sysctl.DefaultConfig()), nil
}
