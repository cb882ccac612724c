package cli

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/fleet"
	"pinch/internal/mask"
	"pinch/internal/remote"
	"pinch/internal/system"
	"pinch/internal/system/chroot"
	"pinch/internal/value"
)

// agentCommand is the far end of --chroot and of ssh. It speaks on standard input and output.
func agentCommand() command {
	return command{name: "agent", run: runAgent, flags: func() []cli.Flag {
		return []cli.Flag{
			textFlag("enter", "first enter the root file system in `DIR`"), toggleFlag("unbooted", "the running kernel is another host's"),
			textFlag("guest", "read no configuration, cache in the current folder, and work in `DIR`"),
		}
	}}
}

func runAgent(flags *cli.Context) error {
	if flags.IsSet("enter") {
		code, err := chroot.Supervise(flags.String("enter"), "agent", "--unbooted")
		if err != nil {
			return err
		}
		return &exitError{code: code}
	}
	agent, err := remote.Accept(flags.Context, os.Stdin, os.Stdout)
	if err != nil {
		return err
	}
	outcome, err := work(agent, flags)
	if exit, ok := errors.AsType[*exitError](err); ok {
		outcome.Retcode, outcome.Failure = exit.code, exit.Error()
	} else if err != nil {
		outcome.Retcode, outcome.Failure = exitFailure, err.Error()
	}
	return agent.Finish(outcome)
}

func work(agent *remote.Agent, flags *cli.Context) (outcome remote.Outcome, err error) {
	job, log := agent.Job, &diag.Log{}
	var secrets *mask.Secrets
	log.AddSink(min(logLevel(job.Options, "log_level"), logLevel(job.Options, "log_level_logfile")), func(level diag.Level, text string) {
		agent.Log(level, secrets.Text(text))
	})
	settings, err := agentSettings(job.Options, flags, log)
	if err != nil {
		return outcome, err
	}
	secrets = newSecrets(settings)
	host := system.NewHost(agent.Context, log)
	host.Unbooted, host.Discreet = flags.Bool("unbooted"), flags.IsSet("guest")
	c, err := assemble(host, settings, secrets, fromControl(agent))
	if err != nil {
		return outcome, err
	}
	if job.Progress {
		c.Progress = func(line string) { agent.Progress(secrets.Text(line)) }
	}
	if job.Args == nil {
		outcome.Result, outcome.Retcode, err = invokeAndClose(c, job.Line, job.Unparsed)
		return outcome, err
	}
	function, err := lookUp(c, job.Line[0])
	if err == nil {
		c.Opts.Set("fun", value.String(job.Line[0])).Set("arg", value.NewList(job.Args.Positional...))
		outcome.Result, outcome.Retcode, err = invokeWith(c, job.Line[0], function, *job.Args)
	}
	return outcome, errors.Join(err, c.Host.Close())
}

func agentSettings(options *value.Dict, flags *cli.Context, log *diag.Log) (*config.Config, error) {
	if !flags.IsSet("guest") {
		return config.Load("", options, log)
	}
	cache, err := filepath.Abs(fleet.CacheName)
	if err != nil {
		return nil, err
	}
	if os.Chdir(flags.String("guest")) != nil { // Under sudo_user, the login's home may be closed.
		if err := os.Chdir("/"); err != nil {
			return nil, err
		}
	}
	return config.Of(value.NewDict().Set("cachedir", value.String(cache)).Update(options), log)
}
