package extension

import (
	"errors"
	"fmt"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/python"
	"pinch/internal/value"
	"pinch/render"
)

// AddGrains lays the grains of _grains, and of the device, over the core ones.
// A function that fails is logged, and its grains are missing, as in Salt.
func (t *Tree) AddGrains(c *minion.Context, grains *value.Dict) {
	if t.device != nil {
		t.device.disguise(grains)
		if !t.device.connected() {
			return
		}
	}
	k := &caller{Tree: t, c: c.ForGrains(grains)}
	var faults []error
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.grainFaults = faults
	}()
	miss := func(name string, err error) {
		faults = append(faults, fmt.Errorf("The grains of %s are missing: %w", name, err))
		c.Log.Errorf("%v", faults[len(faults)-1])
	}
	add := func(name string, f *function) {
		parameters := call.NewSignature(name, f.params).Names()
		returned, err := k.callAs("grains", f, value.StringList(parameters...), grains)
		if more, ok := returned.(*value.Dict); err != nil {
			miss(name, err)
		} else if ok && value.Truth(c.Opts.Get("grains_deep_merge")) {
			nested.Update(grains, more, false)
		} else if ok {
			grains.Update(more)
		}
	}
	for _, i := range t.all(k.c, Grains) {
		if i.err != nil && !i.declined {
			miss(i.name, i.failure())
		}
		for _, name := range i.order {
			add(i.name+"."+name, i.functions[name])
		}
	}
	if f := t.deviceGrains(k); f != nil {
		add(t.device.kind+".grains", f)
	}
}

// ExternalPillar returns the sources of _pillar, over pinch's own.
func (t *Tree) ExternalPillar(own converge.ExternalPillar, isOwn func(name string) bool) converge.ExternalPillar {
	return func(c *minion.Context, name string, settings value.Value) (*value.Dict, error) {
		f := t.find(c, Pillar, name+".ext_pillar", isOwn(name))
		if f == nil {
			if reason := t.explain(c, Pillar, name); reason != "" && !isOwn(name) {
				return nil, errors.New(reason)
			}
			return own(c, name, settings)
		}
		pillar, err := c.Pillar()
		if err != nil {
			return nil, err
		}
		args := call.Args{Positional: []value.Value{value.String(c.Config.ID()), pillar}}
		if args.Keywords, _ = settings.(*value.Dict); args.Keywords == nil {
			items, isList := value.AsSlice(settings)
			if !isList {
				items = []value.Value{settings}
			}
			args.Positional = append(args.Positional, items...)
		}
		returned, err := (&caller{Tree: t, c: c}).call(name+".ext_pillar", f, args, nil)
		var data *value.Dict
		if err == nil && value.Truth(returned) {
			err = diag.At(f.pos(), call.Unpack(&data, returned))
		}
		return data, err
	}
}

// Renderer implements minion.Extensions.
func (t *Tree) Renderer(c *minion.Context, name string) (render.Foreign, error) {
	k, builtIn := &caller{Tree: t, c: c}, render.Has(name)
	if f := t.find(c, Renderers, name+".render", builtIn); f != nil {
		return func(template *render.Template, in value.Value, variables *value.Dict, arguments string) (value.Value, error) {
			keywords := value.NewDict().Set("tmplpath", value.String(template.Source.Name)).Set("context", template.Vars.Clone())
			if arguments != "" {
				keywords.Set("argline", value.String(arguments))
			}
			return k.callAs("render", f, in, variables.Get("saltenv"), value.String(template.SLS), keywords)
		}, nil
	}
	if name == "py" {
		return k.runScript, nil
	}
	if builtIn {
		return nil, nil
	}
	if reason := t.explain(c, Renderers, name); reason != "" {
		return nil, fmt.Errorf("the renderer '%s' is not available; %s", name, reason)
	}
	return nil, nil
}

func (k *caller) runScript(template *render.Template, in value.Value, variables *value.Dict, _ string) (value.Value, error) {
	text, ok := in.(value.String)
	if !ok {
		return nil, errors.New("the renderer 'py' reads text, but the one before it gives data")
	}
	if !variables.Has("context") {
		variables.Set("context", template.Vars.Clone())
	}
	file, source := k.hand(&diag.Source{Name: template.Source.Name, Text: string(text)})
	result, err := k.request(func(s *python.Session) (value.Value, error) { return s.Request("script", file, source, variables) })
	return result, diag.At(template.Source.At(0), needing(template.Source.Name, err))
}
