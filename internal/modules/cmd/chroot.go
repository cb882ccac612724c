package cmd

import (
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/value"
)

type chrootArgs struct {
	Root string `arg:"root" doc:"The folder."`
	runArgs
	Binds []string `arg:"binds=None" doc:"Folders of this host that show at the same place inside."`
}

func runChroot(c *minion.Context, a *chrootArgs) (_ value.Value, err error) {
	if err := a.Render(c, &a.Command); err != nil {
		return nil, err
	}
	if a.Command, err = a.Confine(c.Host, a.Root, a.Binds, a.Command); err != nil {
		return nil, err
	}
	return view(all).run(func(*shell.Options) {})(c, &a.runArgs)
}
