// Package rsync copies trees with the program of that name.
package rsync

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
)

// Client is rsync.
func Client() program.Program { return program.New("rsync", "rsync") }

// Options holds the arguments that say how to copy.
type Options struct {
	Delete       bool     `arg:"delete=False" doc:"Delete what the source does not have."`
	Force        bool     `arg:"force=False" doc:"Replace a folder that is not empty. For the state, also accept a missing destination."`
	Update       bool     `arg:"update=False" doc:"Keep files that are newer."`
	PasswordFile string   `arg:"passwordfile=None" doc:"A file with the password of an rsync daemon."`
	Exclude      []string `arg:"exclude=None" doc:"Patterns to leave out."`
	ExcludeFrom  string   `arg:"excludefrom=None" doc:"A file of such patterns."`
}

// Copy returns the command, with more options.
func (o Options) Copy(h *system.Host, source, destination string, more ...string) (program.Program, error) {
	if strings.HasPrefix(source, "salt://") {
		return program.Program{}, call.BadArgument("source", "pinch does not implement a salt:// source for rsync; use file.recurse")
	}
	if err := files.RefusePlanted(h, destination); err != nil {
		return program.Program{}, err
	}
	options := program.Options{"--archive", "--compress"}.Switch("--delete", o.Delete).Switch("--force", o.Force).Switch("--update", o.Update).
		Value("--password-file", o.PasswordFile).Value("--exclude", o.Exclude...).Value("--exclude-from", o.ExcludeFrom)
	return Client().With(slices.Concat(options, more, []string{"--", source, destination})...), nil
}
