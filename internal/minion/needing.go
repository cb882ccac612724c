package minion

import (
	"pinch/internal/system/program"
)

// Needing hides functions from templates for as long as their program is not
// installed. Trees test for that to decide whether to install it.
func Needing(client program.Program, functions ...*Function) []*Function {
	for _, f := range functions {
		f.Available = client.Check
	}
	return functions
}
