// Package environ holds the functions for pinch's own environment, which its
// child processes inherit.
package environ

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/environ"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("environ.get", "Returns an environment variable.", get),
		call.Declare("environ.has_value", "Reports whether an environment variable is set.", hasValue),
		call.Declare("environ.item", "Returns some environment variables.", item),
		call.Declare("environ.items", "Returns all environment variables.", func(*minion.Context, *call.NoArgs) (value.Value, error) { return environ.All(), nil }),
		call.Declare("environ.setval", "Sets an environment variable for the rest of the run.", setval),
		call.Declare("environ.setenv", "Sets environment variables for the rest of the run.", setenv),
	}
}

type getArgs struct {
	Name    string      `arg:"key" doc:"The variable."`
	Default value.Value `arg:"default=''" doc:"What to return if it is not set."`
}

func get(_ *minion.Context, a *getArgs) (value.Value, error) {
	return cmp.Or(environ.All().Get(a.Name), a.Default), nil
}

type hasArgs struct {
	Name  string      `arg:"key" doc:"The variable."`
	Value value.Value `arg:"value=None" doc:"The value that it must have."`
}

func hasValue(_ *minion.Context, a *hasArgs) (value.Value, error) {
	found := environ.All().Get(a.Name)
	return value.Bool(found != nil && (value.IsNone(a.Value) || value.Equal(found, a.Value))), nil
}

type itemArgs struct {
	Names   []string    `arg:"keys" doc:"The variables."`
	Default value.Value `arg:"default=''" doc:"The value of one that is not set."`
}

func item(_ *minion.Context, a *itemArgs) (value.Value, error) {
	variables, picked := environ.All(), value.NewDict()
	for _, name := range a.Names {
		picked.Set(name, cmp.Or(variables.Get(name), a.Default))
	}
	return picked, nil
}

type setvalArgs struct {
	Name        string       `arg:"key" doc:"The variable."`
	Value       value.Value  `arg:"val" doc:"A text, or False."`
	FalseUnsets bool         `arg:"false_unsets=False" doc:"False removes the variable, instead of emptying it."`
	_           call.Ignored `arg:"permanent=False"`
}

func setval(c *minion.Context, a *setvalArgs) (value.Value, error) {
	set, err := apply(c, &setenvArgs{Variables: value.NewDict().Set(a.Name, a.Value), FalseUnsets: a.FalseUnsets})
	return set.Get(a.Name), err
}

type setenvArgs struct {
	Variables   *value.Dict  `arg:"environ" doc:"The variables."`
	FalseUnsets bool         `arg:"false_unsets=False" doc:"False removes a variable, instead of emptying it."`
	ClearAll    bool         `arg:"clear_all=False" doc:"Set all the others to False."`
	_           call.Ignored `arg:"update_minion=False"`
	_           call.Ignored `arg:"permanent=False"`
}

func setenv(c *minion.Context, a *setenvArgs) (value.Value, error) { return apply(c, a) }

func apply(c *minion.Context, a *setenvArgs) (*value.Dict, error) {
	settings, err := environ.Settings(a.Variables, a.FalseUnsets, a.ClearAll)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (*value.Dict, error) { return settings, environ.Set(w, settings) })
}
