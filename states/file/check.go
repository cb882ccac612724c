package file

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/words"
)

type checkArgs struct {
	CheckCmd []call.Optional `arg:"check_cmd=None" doc:"A command that must accept the new content. It gets the path of a copy as its last argument."`
	TmpDir   string          `arg:"tmp_dir=None" doc:"The folder of the copy for check_cmd."`
	TmpExt   string          `arg:"tmp_ext=''" doc:"The suffix of the copy for check_cmd."`
}

// check runs check_cmd on a copy of the new content.
func (g *goal) check(w system.Writer) error {
	if len(g.CheckCmd) == 0 {
		return nil
	}
	attrs := g.owner.Attrs
	if attrs.Mode != nil { // The copy may lie in a more open folder than the file.
		attrs = attrs.WithMode(*attrs.Mode & 0o770)
	}
	return files.WithTemp(w, g.TmpDir, g.TmpExt, g.content, attrs, func(path string) error {
		for _, command := range g.CheckCmd {
			if err := runCheck(w, string(command), path); err != nil {
				return err
			}
		}
		return nil
	})
}

func runCheck(w system.Writer, command, path string) error {
	argv, err := words.Split(command)
	if err != nil || len(argv) == 0 {
		return err
	}
	ran, err := process.Run(w, process.Command{Argv: append(argv, path)})
	if err != nil {
		return fmt.Errorf("check_cmd execution failed\n%w", err)
	}
	if ran.Code == 0 {
		return nil
	}
	output := strings.TrimSpace(strings.TrimSpace(ran.Stdout) + "\n" + ran.Stderr)
	return errors.New(strings.TrimSpace("check_cmd execution failed\n" + output))
}
