package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"pinch/internal/extension"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/internal/watch"
	"pinch/render"
)

func watchCommand() command {
	return command{name: "watch", summary: "run the beacons, the reactions and the schedule", daemon: true, flags: func() []cli.Flag { return nil }, run: runWatch}
}

func runWatch(flags *cli.Context) error {
	if flags.NArg() > 0 {
		return usageError("watch takes no arguments")
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	return watch.Run(flags.Context, func() (*watch.Setting, error) { return watchSetting(flags) }, hangUps)
}

func watchSetting(flags *cli.Context) (*watch.Setting, error) {
	b, err := readBasis(flags)
	if err != nil {
		return nil, err
	}
	if nix := b.settings.Opts.Dict("havsorm"); !nix.Has("warm") {
		b.settings.Opts.Set("havsorm", nix.Clone().Set("warm", value.True))
	}
	warm := render.New()
	open := func() (*minion.Context, error) {
		settings := new(*b.settings)
		settings.Opts = b.settings.Opts.DeepCopy()
		c, err := assemble(b.host.Fresh(flags.Context), settings, b.secrets, b.mount)
		if err == nil {
			c.Renderer.ShareNix(warm)
		}
		return c, err
	}
	base, err := open()
	if err != nil {
		return nil, errors.Join(err, b.host.Close())
	}
	base.Host.AtExit(b.host.Close)
	return &watch.Setting{Base: base, Fresh: open, Foreign: base.Extensions.(*extension.Tree).Beacon}, nil
}
