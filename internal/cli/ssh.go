package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/diag"
	"pinch/internal/fleet"
	"pinch/internal/minion"
	statemod "pinch/internal/modules/state"
	"pinch/internal/output"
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

// fleetReport prints what the hosts return.
type fleetReport struct {
	c     *minion.Context
	flags *cli.Context
	to    *os.File
	// all holds the results until the end, under --static.
	all                 *value.Dict
	total, done         int
	failed, unreachable []string
	code                int
	err                 error
	screen
}

func (r *fleetReport) add(answer *fleet.Return) (goOn bool) {
	r.Lock()
	defer r.Unlock()
	r.done++
	if answer.Unreachable() {
		r.unreachable = append(r.unreachable, answer.ID)
	} else if answer.Retcode != exitOK {
		r.failed = append(r.failed, answer.ID)
	}
	if answer.Retcode != exitOK {
		r.code = max(r.code, cmp.Or(answer.Retcode&0xff, exitFailure))
	}
	if r.clear(); value.Truth(r.c.Opts.Get("static")) {
		r.all.Set(answer.ID, answer.Value)
	} else {
		r.print(value.NewDict().Set(answer.ID, answer.Value), answer.Retcode != exitOK)
	}
	r.showProgress()
	return true
}

func (r *fleetReport) print(results *value.Dict, failed bool) {
	format, options := outputStyle(r.c, r.flags, r.to, statemod.ReportsARun(r.flags.Args().Get(1)), failed)
	text, err := output.FormatAll(format, results, options)
	if err == nil {
		_, err = r.to.Write(text)
	}
	r.err = cmp.Or(r.err, err)
}

func (r *fleetReport) showProgress() {
	if progress(r.c, r.flags) != nil {
		r.status(fmt.Sprintf("%d of %d hosts done, %d failed", r.done, r.total, len(r.failed)+len(r.unreachable)))
	}
}

func (r *fleetReport) finish() error {
	if r.clear(); r.all.Len() > 0 {
		sorted, _ := r.all.Sorted() // Its keys are text.
		r.print(sorted, false)
	}
	if r.code != exitOK || progress(r.c, r.flags) != nil {
		summary := fmt.Sprintf("%d of %d hosts succeeded\n", r.total-len(r.failed)-len(r.unreachable), r.total)
		for i, ids := range [][]string{r.failed, r.unreachable} {
			if slices.Sort(ids); len(ids) > 0 {
				summary += []string{"Failed: ", "Not reached: "}[i] + strings.Join(ids, ", ") + "\n"
			}
		}
		_, _ = os.Stderr.WriteString(diag.Printable(summary)) // The exit code says it too.
	}
	if err := errors.Join(r.err, endOutput(r.to, nil)); err != nil && r.code == exitOK {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return &exitError{code: r.code}
}
