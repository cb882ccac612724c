package remote

import (
	"time"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Job is one call for an agent to make.
type Job struct {
	// Line is the function and its arguments, as on a command line. Those
	// named in Unparsed stay text.
	Line, Unparsed []string
	// Args, if set, are the arguments as values. Line then holds only the function.
	Args *call.Args
	// Options lie over the agent's configuration.
	Options *value.Dict
	// Progress asks for a line for each state.
	Progress bool
	// Pulse, if set, asks for a sign of life at this interval.
	Pulse time.Duration
	// Distant says that the agent is on another host. It may send less, and
	// does not learn why its pillar fails, since that quotes others' secrets.
	Distant bool
}

func (j *Job) fields() []value.Value {
	var args value.Value = value.None
	if j.Args != nil {
		args = value.Tuple{value.Tuple(j.Args.Positional), j.Args.Keywords.Clone()}
	}
	return []value.Value{value.StringList(j.Line...), value.StringList(j.Unparsed...), j.Options, args, value.Bool(j.Progress), value.Int(j.Pulse)}
}

func jobOf(m message) *Job {
	job := &Job{Line: value.Strings(m.at(1)), Unparsed: value.Strings(m.at(2)), Options: m.dict(3), Progress: value.Truth(m.at(5)), Pulse: time.Duration(m.number(6))}
	if args := asMessage(m.at(4)); args != nil {
		job.Args = &call.Args{Positional: asMessage(args.at(0)), Keywords: args.dict(1)}
	}
	return job
}

// Outcome is how a job ended.
type Outcome struct {
	Result value.Value
	// Retcode is the function's own, or with a Failure the exit code.
	Retcode int
	// Failure says why there is no result.
	Failure string
}
