// Package cron holds the states for users' crontabs.
package cron

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system/accounts"
	"pinch/internal/system/cron"
	"pinch/internal/value"
)

// Functions returns the cron states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("cron.present", "Puts a job in a user's crontab.", present),
		state.Declare("cron.absent", "Takes a job out of a user's crontab.", absent),
		state.Declare("cron.env_present", "Sets a variable in a user's crontab.", envPresent),
		state.Declare("cron.env_absent", "Takes a variable out of a user's crontab.", envAbsent),
		state.Declare("cron.file", "Makes a source file the whole crontab of a user.", file),
	}
}

type (
	userArgs struct {
		User string `arg:"user='root'" doc:"Whose crontab."`
	}
	commandArgs struct {
		Name string `arg:"name" doc:"The command."`
		userArgs
	}
	jobArgs struct {
		Identifier value.Value `arg:"identifier=False" doc:"What tells this job from the others. By default its command."`
		Special    string      `arg:"special=None" doc:"A word such as '@reboot', in place of the five fields."`
	}
	presentArgs struct {
		commandArgs
		Minute    string  `arg:"minute='*'" doc:"The minute. In each field, 'random' or 'LOW:HIGH' draws a number once."`
		Hour      string  `arg:"hour='*'" doc:"The hour."`
		Daymonth  string  `arg:"daymonth='*'" doc:"The day of the month."`
		Month     string  `arg:"month='*'" doc:"The month."`
		Dayweek   string  `arg:"dayweek='*'" doc:"The day of the week."`
		Comment   *string `arg:"comment=None" doc:"A comment above the job."`
		Commented bool    `arg:"commented=False" doc:"Keep the job, but disabled."`
		jobArgs
	}
	absentArgs struct {
		commandArgs
		jobArgs
		_ call.Ignored `arg:"minute=None"`
		_ call.Ignored `arg:"hour=None"`
		_ call.Ignored `arg:"daymonth=None"`
		_ call.Ignored `arg:"month=None"`
		_ call.Ignored `arg:"dayweek=None"`
	}
	envPresentArgs struct {
		Name  string `arg:"name" doc:"The variable."`
		Value string `arg:"value=None" doc:"Its value."`
		userArgs
	}
	envAbsentArgs struct {
		Name string `arg:"name" doc:"The variable."`
		userArgs
	}
)

func (a jobArgs) identifier(command string) string {
	switch {
	case a.Identifier == value.Value(value.False):
		return command
	case value.IsNone(a.Identifier):
		return ""
	}
	return value.Str(a.Identifier)
}

// edit changes one entry. Its noun is "Cron" or "Cron env".
func edit(c *state.Context, user, noun, name string, change func(*cron.Tab) (cron.Outcome, error)) (result state.Result, err error) {
	defer func() { result.Extra = value.NewDict().Set("name", value.String(name)) }()
	tab, err := cron.Read(c.Host, user)
	if err != nil {
		return result, err
	}
	outcome, err := change(tab)
	subject, verb, done := noun+" "+name, "updated", "updated"
	switch {
	case err != nil, outcome == cron.Present:
		return state.Done("%s already present", subject), err
	case outcome == cron.Absent:
		return c.Unchanged("%s already absent", "%s is absent", subject), nil
	case outcome == cron.New:
		verb, done = "added", "added to "+user+"'s crontab"
	case outcome == cron.Removed:
		verb, done = "removed", "removed from "+user+"'s crontab"
	}
	changes := value.NewDict().Set(user, value.String(name))
	return c.Carry(tab, state.Done("%s is set to be %s", subject, verb), state.Done("%s %s", subject, done).With(changes))
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	command := strings.TrimSpace(a.Name)
	job := cron.Job{When: []string{a.Special}, Command: command, Identifier: a.identifier(command), Comment: a.Comment, Disabled: a.Commented}
	if a.Special == "" {
		job.When = []string{a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek}
	}
	return edit(c, a.User, "Cron", command, func(t *cron.Tab) (cron.Outcome, error) { return t.SetJob(job) })
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	command, kind := strings.TrimSpace(a.Name), cron.Timed
	if a.Special != "" {
		kind = cron.Special
	}
	if user, err := accounts.UserByName(c.Host, a.User); user == nil {
		return c.Unchanged("Cron %s already absent", "Cron %s is absent", command), err
	}
	return edit(c, a.User, "Cron", command, func(t *cron.Tab) (cron.Outcome, error) {
		return t.RemoveJob(kind, command, a.identifier(command), a.Special), nil
	})
}

func envPresent(c *state.Context, a *envPresentArgs) (state.Result, error) {
	return edit(c, a.User, "Cron env", a.Name, func(t *cron.Tab) (cron.Outcome, error) { return t.SetVariable(a.Name, a.Value) })
}

func envAbsent(c *state.Context, a *envAbsentArgs) (state.Result, error) {
	name := strings.TrimSpace(a.Name)
	return edit(c, a.User, "Cron env", name, func(t *cron.Tab) (cron.Outcome, error) { return t.RemoveVariable(name), nil })
}
