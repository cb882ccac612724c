// Package jinja holds the functions that show what a template would import.
package jinja

import (
	"fmt"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("jinja.load_map", "Returns a variable of a template, such as a `map.jinja`.", loadMap),
		importer("import_yaml"), importer("import_json"),
	}
}

type pathArgs struct {
	Path string `arg:"path" doc:"The file, with no salt://."`
}

// imported runs a statement that reads the variable "path" and sets "found".
func (a *pathArgs) imported(c *minion.Context, statement string) (value.Value, error) {
	document, err := c.RenderData("jinja|json", &render.Template{
		Source: &diag.Source{Name: "<import>", Text: statement + "{{ found | tojson }}"},
		Vars:   value.NewDict().Set("path", value.String(a.Path)),
	})
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

func importer(tag string) *minion.Function {
	return call.Declare("jinja."+tag, "Returns the data that the tag `"+tag+"` reads from a file.",
		func(c *minion.Context, a *pathArgs) (value.Value, error) {
			return a.imported(c, "{% "+tag+" path as found %}")
		})
}

type mapArgs struct {
	pathArgs
	Variable string `arg:"value" doc:"The variable's name."`
}

func loadMap(c *minion.Context, a *mapArgs) (value.Value, error) {
	return a.imported(c, fmt.Sprintf("{%% import path as file with context %%}{%% set found = file[%s] %%}", value.Repr(value.String(a.Variable))))
}
