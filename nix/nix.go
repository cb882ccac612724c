// Package nix is the Nix language, in Go. The folder syntax parses it, eval
// evaluates it, builtins holds its functions, and store names what it makes.
// The package render/nixsls joins it to Salt.
package nix

import (
	"strings"

	"pinch/nix/builtins"
	"pinch/nix/eval"
)

// New returns an evaluator with all the builtins. searchPath is spelled like NIX_PATH.
func New(settings eval.Settings, searchPath string) *eval.Evaluator {
	ev := eval.New(settings)
	builtins.Install(ev, splitSearchPath(searchPath))
	return ev
}

// splitSearchPath keeps a URL in one piece, although no file is ever found there.
func splitSearchPath(text string) (entries []string) {
	for entry := range strings.SplitSeq(text, ":") {
		if last := len(entries) - 1; last >= 0 && strings.HasPrefix(entry, "//") {
			entries[last] += ":" + entry
		} else if entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}
