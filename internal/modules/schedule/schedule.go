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
	}
}

type listArgs struct {
	AsYAML bool         `arg:"return_yaml=True" doc:"Return text in place of data."`
	_      call.Ignored `arg:"offline=False"`
}

func list(c *minion.Context, a *listArgs) (value.Value, error) {
	jobs, err := c.Merged("schedule")
	if err != nil || !a.AsYAML {
		return jobs, err
	}
	text, err := yaml.Dump(value.NewDict().Set("schedule", jobs), yaml.DumpOptions{Flow: yaml.FlowNever, NoAliases: true})
	return value.String(text), err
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
