// Package timezone holds the state for the time zone.
package timezone

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/timezone"
	"pinch/internal/value"
)

// Functions returns the timezone states.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("timezone.system", "Sets the time zone.", setSystem)}
}

type systemArgs struct {
	Name string `arg:"name" doc:"The zone, such as 'Europe/Oslo'."`
	UTC  bool   `arg:"utc=True" doc:"Keep the hardware clock in UTC. False leaves it as it is."`
}

func setSystem(c *state.Context, a *systemArgs) (result state.Result, err error) {
	clock, err := timezone.OpenClock(c.Host)
	if err == nil && a.UTC {
		err = clock.SetMode("UTC")
	}
	if err != nil {
		return result, err
	}
	if !timezone.Is(c.Host, a.Name) {
		change, err := timezone.Set(c.Host, a.Name)
		if err != nil {
			return result, err
		}
		changes := value.NewDict().Set("timezone", value.String(a.Name))
		result.Add(c.Carry(change, state.Done("Timezone %s needs to be set", a.Name), state.Done("Set timezone %s", a.Name).With(changes)))
	} else if result = state.Done("Timezone %s already set", a.Name); a.UTC && !clock.Changed() {
		result.Add(state.Done("UTC already set to %s", a.Name), nil)
	}
	if clock.Changed() && result.Status != state.Failed {
		changes := value.NewDict().Set("utc", value.True)
		result.Add(c.Carry(clock, state.Done("UTC needs to be set to True"), state.Done("Set UTC to True").With(changes)))
	}
	result.Comment = strings.ReplaceAll(result.Comment, "\n", ", ")
	return result, nil
}
