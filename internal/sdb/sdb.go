// Package sdb reads "sdb://profile/key" values, from the environment or from YAML files.
package sdb

import (
	"fmt"
	"os"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render"
)

// URI is a key in the store that a profile describes.
type URI struct {
	Profile *value.Dict
	Key     string
}

// Parse finds a URI's profile in the configuration or the pillar. It returns
// nil for a value that is no such URI, or whose profile has no driver.
func Parse(c *minion.Context, v value.Value) (*URI, error) {
	text, _ := v.(value.String)
	rest, isURI := strings.CutPrefix(string(text), "sdb://")
	name, key, _ := strings.Cut(rest, "/")
	if !isURI || key == "" {
		return nil, nil
	}
	profile := c.Opts.Dict(name)
	if profile == nil {
		pillar, err := c.Pillar()
		if err != nil {
			return nil, err
		}
		profile = pillar.Dict(name)
	}
	if !profile.Has("driver") {
		return nil, nil
	}
	return &URI{profile, key}, nil
}

// Resolve returns what a URI stands for, and any other value as it is.
func Resolve(c *minion.Context, v value.Value) (value.Value, error) {
	uri, err := Parse(c, v)
	if uri == nil {
		return v, err
	}
	return uri.Get(c)
}

// Get returns the value, or None.
func (u *URI) Get(c *minion.Context) (value.Value, error) {
	switch driver := u.Profile.Text("driver"); driver {
	case "env":
		if text, set := os.LookupEnv(u.Key); set {
			return value.String(text), nil
		}
		return value.None, nil
	case "yaml":
		data, err := u.readFiles(c)
		if err == nil && value.Truth(u.Profile.Get("gpg")) {
			data, err = c.Decrypt(data, "gpg")
		}
		return value.OrNone(nested.Get(data, u.Key, "")), err
	default:
		return nil, fmt.Errorf("pinch does not implement the sdb driver '%s'; it has env and yaml", driver)
	}
}

// Set stores a value unless there is one, and returns what is stored. Only the
// env driver can.
func (u *URI) Set(c *minion.Context, text string) (value.Value, error) {
	if driver := u.Profile.Text("driver"); driver != "env" {
		return nil, fmt.Errorf("the sdb driver '%s' cannot store values", driver)
	}
	if _, set := os.LookupEnv(u.Key); !set {
		if err := os.Setenv(u.Key, text); err != nil {
			return nil, err
		}
	}
	return u.Get(c)
}

func (u *URI) readFiles(c *minion.Context) (*value.Dict, error) {
	settings := u.Profile.Dict("merge")
	merger := nested.Merger{Strategy: settings.Text("strategy"), MergeLists: value.Truth(settings.Get("merge_lists"))}
	all := value.NewDict()
	for _, path := range value.Strings(u.Profile.Get("files")) {
		source, err := diag.ReadFile(path)
		if err != nil {
			return nil, err
		}
		document, err := c.RenderData("yaml", &render.Template{Source: source})
		if err != nil {
			return nil, err
		}
		data, _ := document.Value.(*value.Dict)
		merger.Into(all, data)
	}
	return all, merger.Check()
}
