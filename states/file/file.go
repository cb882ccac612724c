// Package file is the file state module.
package file

import (
	"pinch/internal/state"
)

// Functions declares the file states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("file.absent", "Removes a file, a symlink, or a folder with all in it.", absent),
		state.Declare("file.accumulated", "Gathers text for a file's template, as the variable `accumulator`, or for its block.", accumulated),
		state.Declare("file.directory", "Makes a folder exist, with an owner and a mode.", directory),
		state.Declare("file.exists", "Fails unless a path exists.", exists),
		state.Declare("file.managed", "Gives a file its content, owner and mode.", managed),
		state.Declare("file.missing", "Fails if a path exists.", missing),
		state.Declare("file.recurse", "Copies a folder from the fileserver.", recurse),
		state.Declare("file.symlink", "Makes a symlink point to a target.", symlink),
	}
}
