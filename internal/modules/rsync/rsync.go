// Package rsync holds the execution functions for rsync.
package rsync

import (
	"regexp"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/system/rsync"
	"pinch/internal/value"
)

// Functions returns the rsync module.
func Functions() []*minion.Function {
	return minion.Needing(rsync.Client(),
		call.Declare("rsync.rsync", "Copies a tree, and gives rsync's output.", copyTree),
		call.Declare("rsync.version", "Gives rsync's version.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			output, err := rsync.Client().Output(c.Host, "--version")
			return value.String(regexp.MustCompile(`\d[\w.]*`).FindString(output)), err
		}),
		call.Declare("rsync.config", "Gives the text of the daemon's configuration.", func(c *minion.Context, a *configArgs) (value.Value, error) {
			text, err := files.ReadFile(c.Host, a.Path)
			return value.String(text), err
		}),
	)
}

type (
	configArgs struct {
		Path string `arg:"conf_path='/etc/rsyncd.conf'" doc:"The file."`
	}
	copyArgs struct {
		Source      string `arg:"src" doc:"The source, as rsync spells it."`
		Destination string `arg:"dst" doc:"The destination."`
		rsync.Options
		DryRun bool     `arg:"dryrun=False" doc:"Only report."`
		Shell  string   `arg:"rsh=None" doc:"The remote shell."`
		More   []string `arg:"additional_opts=None" doc:"More options for rsync."`
	}
)

func copyTree(c *minion.Context, a *copyArgs) (value.Value, error) {
	command, err := a.Copy(c.Host, a.Source, a.Destination, program.Options(a.More).Switch("--verbose", true).Switch("--dry-run", a.DryRun).Value("--rsh", a.Shell)...)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		result, err := command.Query(w.Host())
		return c.Report(result), err
	})
}
