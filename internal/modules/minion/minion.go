// Package minion holds the function that reads a master's list of keys.
package minion

import (
	"path/filepath"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{call.Declare("minion.list", "Lists the IDs whose keys a Salt master on this host has accepted, or not.", list)}
}

func list(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	all, master := value.NewDict(), filepath.Join(filepath.Dir(c.Opts.Text("pki_dir")), "master")
	for folder := range strings.FieldsSeq("minions minions_pre minions_rejected minions_denied") {
		ids := value.NewList()
		for _, key := range files.Glob(c.Host, filepath.Join(master, folder, "*")) {
			ids.Append(value.String(filepath.Base(key)))
		}
		all.Set(folder, ids)
	}
	return all, nil
}
