// Package schedule holds the states for the jobs that "pinch watch" runs.
package schedule

import (
	"pinch/internal/call"
	"pinch/internal/schedule"
	"pinch/internal/state"
	"pinch/internal/value"
)

// Functions returns the schedule states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("schedule.present", "Puts a job in the schedule of `pinch watch`.", present),
		state.Declare("schedule.absent", "Takes a job out of the schedule.", absent),
		state.Declare("schedule.enabled", "Lets a job run.", switching(true, "Enabled", "enabled")),
		state.Declare("schedule.disabled", "Keeps a job from running.", switching(false, "Disabled", "disabled")),
	}
}

type presentArgs struct {
	Name     string      `arg:"name" doc:"The job."`
	Settings *value.Dict `arg:"**kwargs" doc:"function, job_args, job_kwargs, and the settings that say when it runs."`
}

type nameArgs struct {
	Name string       `arg:"name" doc:"The job."`
	_    call.Ignored `arg:"persist=True"`
	_    call.Ignored `arg:"offline=False"`
	_    call.Strays  `arg:"**kwargs"`
}

func save(c *state.Context, f *schedule.File, name string, change value.Value, pending, done string) (state.Result, error) {
	changes := value.NewDict().Set(name, change)
	return c.Carry(f, state.Done(pending, name).With(changes), state.Done(done, name).With(changes))
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	entry, err := schedule.Entry(a.Name, a.Settings)
	if err != nil {
		return state.Result{}, err
	}
	f, err := schedule.OpenFile(c.Context)
	old := f.Jobs.Get(a.Name)
	switch f.Jobs.Set(a.Name, entry); {
	case err != nil || !f.Changed():
		return state.Done("Job %s in correct state", a.Name), err
	case old == nil:
		return save(c, f, a.Name, value.String("added"), "Job: %s would be added to schedule.", "Adding new job %s to schedule")
	}
	return save(c, f, a.Name, state.OldNew(old, entry), "Job: %s would be modified in schedule.", "Modifying job %s in schedule")
}

func absent(c *state.Context, a *nameArgs) (state.Result, error) {
	f, err := schedule.OpenFile(c.Context)
	if err != nil || f.Jobs.Delete(a.Name) == nil {
		return state.Done("Job %s not present in schedule", a.Name), err
	}
	return save(c, f, a.Name, value.String("removed"), "Job: %s would be deleted from schedule.", "Removed job %s from schedule")
}

func switching(enabled bool, verb, word string) func(*state.Context, *nameArgs) (state.Result, error) {
	return func(c *state.Context, a *nameArgs) (state.Result, error) {
		f, err := schedule.OpenFile(c.Context)
		entry := f.Jobs.Dict(a.Name)
		switch {
		case err != nil || entry == nil:
			return state.Done("Job %s not present in schedule", a.Name), err
		case (entry.Get("enabled") != value.Value(value.False)) == enabled:
			return state.Done("Job %s is already %s", a.Name, word), nil
		}
		entry.Set("enabled", value.Bool(enabled))
		return save(c, f, a.Name, value.String(word), "Job: %s would be "+word+" in schedule.", verb+" job %s from schedule")
	}
}
