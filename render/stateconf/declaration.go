package stateconf

import (
	"strings"

	"pinch/internal/value"
)

// declaration is one "module.function" under an ID.
type declaration struct {
	id, module string
	arguments  *value.List
}

func declarations(ids *value.Dict) (all []declaration) {
	for key, body := range ids.All() {
		id := value.Str(key)
		states, _ := body.(*value.Dict)
		for function, written := range states.All() {
			if arguments, ok := written.(*value.List); ok && id != "extend" {
				module, _, _ := strings.Cut(value.Str(function), ".")
				all = append(all, declaration{id, module, arguments})
			}
		}
	}
	return all
}

// reference names the declaration in a requisite.
func (d declaration) reference() *value.Dict {
	return value.NewDict().Set(d.module, value.String(d.id))
}

func (d declaration) argument(name string) value.Value {
	for _, item := range d.arguments.Items {
		if argument, _ := item.(*value.Dict); argument.Has(name) {
			return argument.Get(name)
		}
	}
	return nil
}

// targets returns the "module: ID" entries of some requisites.
func (d declaration) targets(kinds []string) (all []*value.Dict) {
	for _, kind := range kinds {
		for _, entry := range value.Items(d.argument(kind)) {
			if target, _ := entry.(*value.Dict); target.Len() == 1 {
				all = append(all, target)
			}
		}
	}
	return all
}

// requisites are those that stateconf knows to order states.
func requisites(suffix string) []string {
	return strings.Fields(strings.ReplaceAll("require? watch? listen? onchanges? onfail?", "?", suffix))
}
