package cli

import (
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/mask"
	"pinch/internal/remote"
	"pinch/internal/system"
	"pinch/internal/system/chroot"
)

// agentCommand is the far end of --chroot and of ssh. It speaks on standard input and output.
func agentCommand() command {
	return command{name: "agent", run: runAgent, flags: func() []cli.Flag {
		return []cli.Flag{textFlag("enter", "first enter the root file system in `DIR`"), toggleFlag("unbooted", "the running kernel is another host's")}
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
	outcome, err := work(agent, flags.Bool("unbooted"))
	if exit, ok := errors.AsType[*exitError](err); ok {
		outcome.Retcode, outcome.Failure = exit.code, exit.Error()
	} else if err != nil {
		outcome.Retcode, outcome.Failure = exitFailure, err.Error()
	}
	return agent.Finish(outcome)
}

func work(agent *remote.Agent, unbooted bool) (outcome remote.Outcome, err error) {
	job, log := agent.Job, &diag.Log{}
	var secrets *mask.Secrets
	log.AddSink(min(logLevel(job.Options, "log_level"), logLevel(job.Options, "log_level_logfile")), func(level diag.Level, text string) {
		agent.Log(level, secrets.Text(text))
	})
	settings, err := config.Load(job.ConfigDir, job.Options, log)
	if err != nil {
		return outcome, err
	}
	secrets = newSecrets(settings)
	host := system.NewHost(agent.Context, log)
	host.Unbooted = unbooted
	c, err := assemble(host, settings, secrets, fromControl(agent))
	if err != nil {
		return outcome, err
	}
	if job.Progress {
		c.Progress = func(line string) { agent.Progress(secrets.Text(line)) }
	}
	outcome.Result, outcome.Retcode, err = invokeAndClose(c, job.Line, job.Unparsed)
	return outcome, err
}
