package cli

import (
	"github.com/urfave/cli/v2"
)

// minionCommand stands in for the daemon, for tools that start it to get the states applied.
func minionCommand() command {
	return command{
		name: "minion", program: "salt-minion", summary: "apply startup_states, or else the top file, once",
		flags: func() []cli.Flag {
			return append(outputFlags(), &cli.BoolFlag{Name: "daemon", Aliases: []string{"d", "disable-keepalive"}, Hidden: true})
		},
		run: func(flags *cli.Context) error {
			if flags.NArg() > 0 {
				return usageError("this takes no arguments: it applies the states once, and exits")
			}
			c, err := setUp(flags)
			if err != nil {
				return err
			}
			function := "state.highstate"
			if c.Opts.Text("startup_states") != "" {
				function = "state.startup"
			}
			return runAndShow(c, flags, []string{function, "queue=True"})
		},
	}
}
