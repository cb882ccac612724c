// Package cron holds the execution functions for users' crontabs.
package cron

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/cron"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the cron module.
func Functions() []*minion.Function {
	list := declare("cron.list_tab", "Gives the entries of a crontab, by kind.", listTab)
	removeJob := declare("cron.rm_job", "Removes a timed job.", rmJob)
	return []*minion.Function{
		list, list.Alias("cron.ls"), removeJob, removeJob.Alias("cron.rm"),
		declare("cron.raw_cron", "Gives the text of a crontab.", rawCron),
		declare("cron.get_entry", "Gives one job, or False.", getEntry),
		declare("cron.set_job", "Adds or updates a timed job.", setJob),
		declare("cron.set_special", "Adds or updates a job with a time such as '@reboot'.", setSpecial),
		declare("cron.rm_special", "Removes a job with a time such as '@reboot'.", rmSpecial),
		declare("cron.set_env", "Sets a variable.", setEnv),
		declare("cron.rm_env", "Removes a variable.", rmEnv),
		call.Declare("cron.write_cron_file", "Makes a file the whole crontab of a user.", func(c *minion.Context, a *fileArgs) (value.Value, error) {
			return c.Attempt(a.install)
		}),
	}
}

func declare[A interface{ user() string }](name, doc string, use func(*cron.Tab, *A) (value.Value, error)) *minion.Function {
	open := func(c *minion.Context, a *A) (*cron.Tab, error) { return cron.Read(c.Host, (*a).user()) }
	return minion.DeclareEdit(name, doc, open, use)
}

type (
	userArgs struct {
		User string `arg:"user" doc:"Whose crontab."`
	}
	identifierArgs struct {
		Identifier string `arg:"identifier=None" doc:"What tells the job from the others."`
	}
	commandArgs struct {
		Command string `arg:"cmd" doc:"The command."`
	}
	jobArgs struct {
		commandArgs
		Commented bool    `arg:"commented=False" doc:"Keep the job, but disabled."`
		Comment   *string `arg:"comment=None" doc:"A comment above the job."`
		identifierArgs
	}
	entryArgs struct {
		userArgs
		identifierArgs
		Command string `arg:"cmd=None" doc:"The command, if no identifier is given."`
	}
	setJobArgs struct {
		userArgs
		Minute   string `arg:"minute" doc:"The minute."`
		Hour     string `arg:"hour" doc:"The hour."`
		Daymonth string `arg:"daymonth" doc:"The day of the month."`
		Month    string `arg:"month" doc:"The month."`
		Dayweek  string `arg:"dayweek" doc:"The day of the week."`
		jobArgs
	}
	setSpecialArgs struct {
		userArgs
		Special string `arg:"special" doc:"A word such as '@reboot'."`
		jobArgs
	}
	rmJobArgs struct {
		userArgs
		commandArgs
		Minute   string `arg:"minute=None" doc:"Only a job with this minute."`
		Hour     string `arg:"hour=None" doc:"Only a job with this hour."`
		Daymonth string `arg:"daymonth=None" doc:"Only a job with this day of the month."`
		Month    string `arg:"month=None" doc:"Only a job with this month."`
		Dayweek  string `arg:"dayweek=None" doc:"Only a job with this day of the week."`
		identifierArgs
	}
	rmSpecialArgs struct {
		userArgs
		commandArgs
		Special string `arg:"special=None" doc:"Only a job with this time."`
		identifierArgs
	}
	fileArgs struct {
		userArgs
		Path string `arg:"path" doc:"The file."`
	}
	variableArgs struct {
		userArgs
		Name string `arg:"name" doc:"The variable."`
	}
	setEnvArgs struct {
		variableArgs
		Value string `arg:"value=None" doc:"Its value."`
	}
)

func (a userArgs) user() string { return a.User }

func describe(e cron.Entry) *value.Dict {
	d := value.NewDict()
	switch e.Kind {
	case cron.Variable:
		return d.Set("name", value.String(e.Name)).Set("value", value.String(e.Value))
	case cron.Special:
		d.Set("spec", value.String(e.When[0]))
	case cron.Timed:
		for i, field := range []string{"minute", "hour", "daymonth", "month", "dayweek"} {
			d.Set(field, value.String(e.When[i]))
		}
	}
	d.Set("identifier", value.None).Set("cmd", value.String(e.Command)).Set("comment", value.None)
	if e.Identifier != "" {
		d.Set("identifier", value.String(e.Identifier))
	}
	if e.Comment != nil {
		d.Set("comment", value.String(*e.Comment))
	}
	return d.Set("commented", value.Bool(e.Disabled))
}

func rawCron(t *cron.Tab, _ *userArgs) (value.Value, error) { return value.String(t.String()), nil }

func listTab(t *cron.Tab, _ *userArgs) (value.Value, error) {
	lists := []*value.List{cron.Variable: value.NewList(), cron.Timed: value.NewList(), cron.Special: value.NewList()}
	for _, e := range t.Entries() {
		lists[e.Kind].Append(describe(e))
	}
	return value.NewDict().Set("pre", value.StringList(t.Unmanaged()...)).
		Set("crons", lists[cron.Timed]).Set("special", lists[cron.Special]).Set("env", lists[cron.Variable]), nil
}

func getEntry(t *cron.Tab, a *entryArgs) (value.Value, error) {
	for _, e := range t.Entries() {
		if a.Identifier != "" && e.Identifier == a.Identifier || a.Identifier == "" && a.Command != "" && e.Command == a.Command {
			return describe(e), nil
		}
	}
	return value.False, nil
}

func (a jobArgs) set(t *cron.Tab, when ...string) (value.Value, error) {
	outcome, err := t.SetJob(cron.Job{When: when, Command: a.Command, Identifier: a.Identifier, Comment: a.Comment, Disabled: a.Commented})
	return value.String(outcome), err
}

func setJob(t *cron.Tab, a *setJobArgs) (value.Value, error) {
	return a.set(t, a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek)
}

func setSpecial(t *cron.Tab, a *setSpecialArgs) (value.Value, error) { return a.set(t, a.Special) }

func rmJob(t *cron.Tab, a *rmJobArgs) (value.Value, error) {
	return value.String(t.RemoveJob(cron.Timed, a.Command, a.Identifier, a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek)), nil
}

func rmSpecial(t *cron.Tab, a *rmSpecialArgs) (value.Value, error) {
	return value.String(t.RemoveJob(cron.Special, a.Command, a.Identifier, a.Special)), nil
}

func setEnv(t *cron.Tab, a *setEnvArgs) (value.Value, error) {
	outcome, err := t.SetVariable(a.Name, a.Value)
	return value.String(outcome), err
}

func rmEnv(t *cron.Tab, a *variableArgs) (value.Value, error) {
	return value.String(t.RemoveVariable(a.Name)), nil
}

func (a *fileArgs) install(w system.Writer) error {
	t, err := cron.Read(w.Host(), a.User)
	text, bad := files.ReadFile(w.Host(), a.Path)
	if err = cmp.Or(err, bad); err != nil {
		return err
	}
	t.SetText(string(text))
	return t.Apply(w)
}
