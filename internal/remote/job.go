package remote

import (
	"pinch/internal/value"
)

// Job is one call for an agent to make.
type Job struct {
	// Line is the function and its arguments, as on a command line. Those
	// named in Unparsed stay text.
	Line, Unparsed []string
	// Options lie over the configuration in the agent's ConfigDir, "" for the usual one.
	Options   *value.Dict
	ConfigDir string
	// Progress asks for a line for each state.
	Progress bool
}

func (j *Job) fields() []value.Value {
	return []value.Value{value.StringList(j.Line...), value.StringList(j.Unparsed...), j.Options, value.String(j.ConfigDir), value.Bool(j.Progress)}
}

func jobOf(m message) *Job {
	return &Job{value.Strings(m.at(1)), value.Strings(m.at(2)), m.dict(3), m.text(4), value.Truth(m.at(5))}
}

// Outcome is how a job ended.
type Outcome struct {
	Result value.Value
	// Retcode is the function's own, or with a Failure the exit code.
	Retcode int
	// Failure says why there is no result.
	Failure string
}
