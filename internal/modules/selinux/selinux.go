// Package selinux holds the execution functions that tell of the SELinux policy.
package selinux

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/process"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

// Functions returns the selinux module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("selinux.getenforce", "Gives Enforcing, Permissive or Disabled.", getenforce),
		call.Declare("selinux.list_sebool", "Describes each boolean.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return selinux.Booleans(c.Host)
		}),
		call.Declare("selinux.list_semod", "Describes each policy module.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return selinux.Modules(c.Host)
		}),
	}
}

func getenforce(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	if process.Which("getenforce") == "" {
		return value.String("Disabled"), nil
	}
	mode, err := selinux.Mode(c.Host)
	return value.String(mode), err
}
