// Package schedule holds the functions for the jobs that "pinch watch" runs.
package schedule

import (
	"fmt"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/schedule"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("schedule.list", "Returns the jobs of the configuration and the pillar.", list),
		minion.DeclareEdit("schedule.add", "Adds a job.", open, add),
		minion.DeclareEdit("schedule.delete", "Removes a job that a state or `schedule.add` made.", open, remove),
		minion.DeclareEdit("schedule.enable_job", "Lets such a job run.", open, switchJob(true, "Enabled")),
		minion.DeclareEdit("schedule.disable_job", "Keeps such a job from running.", open, switchJob(false, "Disabled")),
		minion.DeclareEdit("schedule.purge", "Removes all such jobs.", openAll, purge),
		minion.DeclareEdit("schedule.enable", "Lets jobs run.", openAll, switchAll(true, "Enabled")),
		minion.DeclareEdit("schedule.disable", "Keeps all jobs from running.", openAll, switchAll(false, "Disabled")),
		call.Declare("schedule.is_enabled", "Returns a job's entry, or with no name whether jobs run.", isEnabled),
	}
}

type listArgs struct {
	AsYAML bool             `arg:"return_yaml=True" doc:"Return text in place of data."`
	_      call.Ignored     `arg:"offline=False"`
	_      call.Ignored     `arg:"show_all=False"`
	_      call.Unsupported `arg:"show_disabled=True"`
	_      call.Unsupported `arg:"where=None"`
}

func list(c *minion.Context, a *listArgs) (value.Value, error) {
	jobs, err := c.Merged("schedule")
	if err != nil || !a.AsYAML {
		return jobs, err
	}
	text, err := yaml.Dump(value.NewDict().Set("schedule", jobs), yaml.DumpOptions{Flow: yaml.FlowNever, NoAliases: true})
	return value.String(text), err
}

func isEnabled(c *minion.Context, a *struct {
	Name string `arg:"name=None" doc:"The job."`
},
) (value.Value, error) {
	jobs, err := c.Merged("schedule")
	if a.Name == "" {
		return value.Bool(jobs.Get("enabled") != value.Value(value.False)), err
	}
	return jobs.Dict(a.Name).Clone(), err
}

type jobArgs struct {
	Name     string      `arg:"name" doc:"The job."`
	Settings *value.Dict `arg:"**kwargs" doc:"For a new job, as in the state schedule.present."`
}

func open(c *minion.Context, a *jobArgs) (*schedule.File, error) {
	if a.Settings.Has("test") {
		return nil, call.BadArgument("test", "for a dry run, use the schedule states")
	}
	return schedule.OpenFile(c)
}

func outcome(done bool, format, name string) value.Value {
	return value.NewDict().Set("result", value.Bool(done)).Set("comment", value.String(fmt.Sprintf(format, name)))
}

func add(f *schedule.File, a *jobArgs) (value.Value, error) {
	if f.Jobs.Has(a.Name) {
		return outcome(false, "Job %s already exists in schedule.", a.Name), nil
	}
	entry, err := schedule.Entry(a.Name, a.Settings)
	f.Jobs.Set(a.Name, entry)
	return outcome(true, "Added job: %s to schedule.", a.Name), err
}

func remove(f *schedule.File, a *jobArgs) (value.Value, error) {
	if f.Jobs.Delete(a.Name) == nil {
		return outcome(false, "Job %s does not exist.", a.Name), nil
	}
	return outcome(true, "Deleted Job %s from schedule.", a.Name), nil
}

func switchJob(on value.Bool, did string) func(*schedule.File, *jobArgs) (value.Value, error) {
	return func(f *schedule.File, a *jobArgs) (value.Value, error) {
		if f.Jobs.Dict(a.Name) == nil {
			return outcome(false, "Job %s does not exist.", a.Name), nil
		}
		f.Jobs.Dict(a.Name).Set("enabled", on)
		return outcome(true, did+" Job %s in schedule.", a.Name), nil
	}
}

func openAll(c *minion.Context, _ *call.NoArgs) (*schedule.File, error) { return schedule.OpenFile(c) }

func switchAll(on value.Bool, did string) func(*schedule.File, *call.NoArgs) (value.Value, error) {
	return func(f *schedule.File, _ *call.NoArgs) (value.Value, error) {
		f.Jobs.Set("enabled", on)
		return outcome(true, "%s schedule on minion.", did), nil
	}
}

func purge(f *schedule.File, _ *call.NoArgs) (value.Value, error) {
	deleted := value.NewList()
	for _, name := range value.Strings(value.Tuple(f.Jobs.Keys())) {
		if f.Jobs.Dict(name) != nil {
			f.Jobs.Delete(name)
			deleted.Append(value.String("Deleted job: " + name + " from schedule."))
		}
	}
	return value.NewDict().Set("result", value.True).Set("comment", deleted), nil
}
