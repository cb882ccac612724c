package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"pinch/internal/config"
	"pinch/internal/grains"
	"pinch/internal/minion"
	"pinch/internal/remote"
	"pinch/internal/system/chroot"
	"pinch/internal/value"
)

// invokeInChroot is invokeAndClose within another root file system. c has the tree and the pillar.
func invokeInChroot(c *minion.Context, flags *cli.Context, line, unparsed []string) (result value.Value, retcode int, err error) {
	defer func() { err = errors.Join(err, c.Host.Close()) }()
	image, err := chroot.Open(flags.String("chroot"))
	if err != nil {
		return nil, 0, fmt.Errorf("--chroot: %w", err)
	}
	c.Host.AtExit(image.Close)
	options, err := imageOptions(c, flags)
	if err != nil {
		return nil, 0, err
	}
	child := image.Command("agent", "--enter", image.Dir)
	to, errTo := child.StdinPipe()
	from, errFrom := child.StdoutPipe()
	if err := errors.Join(errTo, errFrom, child.Start()); err != nil {
		return nil, 0, fmt.Errorf("--chroot: cannot make namespaces, which takes CAP_SYS_ADMIN: %w", err)
	}
	outcome, err := remote.Control(c, from, to, &remote.Job{Line: line, Unparsed: unparsed, Options: options, Progress: c.Progress != nil})
	_, _ = to.Close(), child.Wait() // The outcome tells more than the exit status.
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("in %s: %w", image.Dir, err)
	case outcome.Failure != "":
		return nil, 0, &exitError{outcome.Retcode, errors.New(outcome.Failure)}
	}
	c.Opts.Set("fun", value.String(line[0])).Set("arg", value.StringList(line[1:]...))
	return outcome.Result, outcome.Retcode, nil
}

// imageOptions are ours, but for the paths of this host. The ID and the grains
// in /etc/salt are this host's too; those in a folder named with -c are the image's.
func imageOptions(c *minion.Context, flags *cli.Context) (*value.Dict, error) {
	options := c.Config.Given.Clone()
	for _, name := range []string{"root_dir", "cachedir", "pki_dir", "sock_dir", "extension_modules", "log_file", "pidfile", "minion_id_caching"} {
		options.Delete(name)
	}
	if c.Config.Dir != config.DefaultDir {
		static, _, err := config.ReadDict(grains.StaticFile(c.Config), c.Log)
		return options.Set("grains", static.Update(options.Dict("grains"))), err
	}
	if options.Delete("grains"); !flags.IsSet("id") {
		options.Delete("id")
	}
	return options, nil
}
