package converge

import (
	"pinch/internal/glob"
	"pinch/internal/state"
)

// DisabledGrain lists what may not run on this host.
const DisabledGrain = "state_runs_disabled"

// refusal returns the result of a state whose function is disabled.
func (i invocation) refusal() (result state.Result, disabled bool) {
	for _, pattern := range i.disabled {
		if function := i.chunk.FullFunction(); glob.Match(pattern, function) {
			return state.Fail(`The state function "%s" is currently disabled by "%s", to re-enable, run state.enable %[2]s.`, function, pattern), true
		}
	}
	return result, false
}
