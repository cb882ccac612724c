package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/fleet"
	"pinch/internal/value"
)

func sshCommand() command {
	return command{
		name: "ssh", program: "salt-ssh", arguments: "TARGET module.function [argument | name=value]...",
		summary: "run a function on the hosts of a roster, over SSH", run: runSSH,
		flags: func() []cli.Flag {
			flags := slices.Concat(outputFlags(), fleetFlags(), []cli.Flag{
				toggleFlag("raw-shell", "run a shell command, and send nothing", "r", "raw"),
				toggleFlag("static", "print all results together, at the end", "s"),
				textFlag("delimiter", "part the steps of a grain's path with `TEXT`"),
				textFlag("no-parse", "keep the arguments with these `NAMES` as text"),
				toggleFlag("progress", "count the hosts on standard error (the default on a terminal)"),
				toggleFlag("no-progress", "never count them"),
				// These tune Salt's thin archive and caches, which pinch does not have.
				&cli.StringFlag{Name: "extra-filerefs", Aliases: []string{"min-extra-modules", "thin-extra-modules", "python2-bin", "python3-bin", "jid"}, Hidden: true},
				&cli.BoolFlag{Name: "refresh", Aliases: []string{"refresh-cache", "hard-crash", "relenv", "thin-exclude-saltexts", "verbose", "v"}, Hidden: true},
			})
			for _, kind := range targetKinds() {
				flags = append(flags, toggleFlag(kind[0], "the target is "+kind[2], kind[1]))
			}
			return flags
		},
	}
}

func targetKinds() [][3]string {
	return [][3]string{
		{"pcre", "E", "a regular expression"}, {"list", "L", "a list of IDs, with commas between"}, {"nodegroup", "N", "a nodegroup"},
		{"grain", "G", "a grain, as name:glob"}, {"grain-pcre", "P", "a grain, as name:regex"}, {"compound", "C", "a compound one"},
	}
}

func targetOf(flags *cli.Context) (fleet.Target, error) {
	t := fleet.Target{Expression: flags.Args().First(), Kind: "glob", Delimiter: flags.String("delimiter")}
	if flags.NArg() < 2 {
		return t, usageError("name a target and a function, as in: '*' test.ping")
	}
	for _, kind := range targetKinds() {
		if !flags.Bool(kind[0]) {
			continue
		} else if t.Kind != "glob" {
			return t, usageError("--%s and --%s exclude each other", t.Kind, kind[0])
		}
		t.Kind = strings.ReplaceAll(kind[0], "-", "_")
	}
	if t.Kind == "list" {
		t.Expression = strings.Join(strings.Fields(strings.ReplaceAll(t.Expression, ",", " ")), ",")
	}
	return t, nil
}

func runSSH(flags *cli.Context) (err error) {
	target, err := targetOf(flags)
	if err != nil {
		return err
	}
	c, err := setUpMaster(flags, "salt-ssh")
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.Host.Close()) }()
	r := &fleetReport{c: c, flags: flags, all: value.NewDict()}
	if r.to, err = openOutput(flags); err != nil {
		return err
	}
	f, err := fleet.New(c, "")
	if err != nil {
		return err
	}
	f.Ask = r.ask
	hosts, err := f.Select(target)
	if err != nil {
		return err
	}
	if r.total = len(hosts); r.total == 0 {
		return fmt.Errorf("no host of the roster matches '%s'", target.Expression)
	}
	r.showProgress()
	f.Run(hosts, fleet.Call{Line: flags.Args().Tail(), Unparsed: strings.Split(flags.String("no-parse"), ","), Raw: flags.Bool("raw-shell")}, r.add)
	return r.finish()
}
