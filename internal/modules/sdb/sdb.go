// Package sdb holds the functions for "sdb://profile/key" values.
package sdb

import (
	"fmt"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/pyrandom"
	"pinch/internal/sdb"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("sdb.get", "Returns the value of `sdb://PROFILE/KEY`. A profile has the driver `env` or `yaml`.", get),
		call.Declare("sdb.set", "Sets a variable through the `env` driver, unless it is set, and returns its value.", set),
		call.Declare("sdb.delete", "Returns False for what is no such URI, and else fails: as in Salt, neither driver can delete.", remove),
		call.Declare("sdb.get_or_set_hash", "Returns a value, and first sets a missing one to a random text.", getOrSet),
	}
}

type getArgs struct {
	URI    value.Value `arg:"uri" doc:"The URI."`
	Strict bool        `arg:"strict=False" doc:"Fail on anything but a URI with a profile, instead of returning it."`
}

func parse(c *minion.Context, written value.Value) (*sdb.URI, error) {
	uri, err := sdb.Parse(c, written)
	if uri == nil && err == nil {
		err = fmt.Errorf("'%s' is no sdb://PROFILE/KEY whose profile has a driver", value.Str(written))
	}
	return uri, err
}

func get(c *minion.Context, a *getArgs) (value.Value, error) {
	if _, err := parse(c, a.URI); err != nil && a.Strict {
		return nil, err
	}
	return sdb.Resolve(c, a.URI)
}

type setArgs struct {
	URI   value.Value `arg:"uri" doc:"The URI."`
	Value string      `arg:"value" doc:"The value."`
}

func set(c *minion.Context, a *setArgs) (value.Value, error) {
	uri, err := parse(c, a.URI)
	if err != nil {
		return nil, err
	}
	return uri.Set(c, a.Value)
}

type randomArgs struct {
	URI        value.Value `arg:"uri" doc:"The URI."`
	Length     int         `arg:"length=8" doc:"How many characters."`
	Characters string      `arg:"chars='abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)'" doc:"The characters to choose from."`
}

func getOrSet(c *minion.Context, a *randomArgs) (value.Value, error) {
	found, err := get(c, &getArgs{a.URI, true})
	if err != nil || !value.IsNone(found) {
		return found, err
	}
	text, err := pyrandom.Secret([]rune(a.Characters), a.Length)
	if err != nil {
		return nil, err
	}
	return set(c, &setArgs{a.URI, text})
}

func remove(c *minion.Context, a *struct {
	URI value.Value `arg:"uri" doc:"The URI."`
},
) (value.Value, error) {
	uri, err := sdb.Parse(c, a.URI)
	if uri == nil {
		return value.False, err
	}
	return nil, fmt.Errorf("the sdb driver '%s' cannot delete values", uri.Profile.Text("driver"))
}
