package beacon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

// watchedService is one service's settings, and what was last told of it.
type watchedService struct {
	OnChangeOnly bool    `arg:"onchangeonly=False"`
	AtStart      bool    `arg:"emitatstartup=True"`
	Delay        float64 `arg:"delay=0"`
	Unclean      string  `arg:"uncleanshutdown=None"`

	name    string
	told    *bool
	changed time.Time
}

func service(_ *minion.Context, a *struct {
	Services *value.Dict `arg:"services"`
},
) (look, error) {
	var all []*watchedService
	for name, written := range a.Services.All() {
		s, err := call.Bind[watchedService](value.Str(name), call.Mixed(written))
		if err != nil {
			return nil, err
		}
		s.name, all = value.Str(name), append(all, s)
	}
	return func(c *minion.Context) (events []*value.Dict, faults error) {
		for _, s := range all {
			unit, err := services.Open(s.name)
			var status services.Status
			if err == nil {
				status, err = unit.Status(c.Host)
			}
			if faults = errors.Join(faults, err); err != nil || !s.isNews(status.Running) {
				continue
			}
			state := value.NewDict().Set("running", value.Bool(status.Running))
			if s.Unclean != "" && !status.Running {
				state.Set("uncleanshutdown", value.Bool(files.Exists(c.Host, s.Unclean)))
			}
			events = append(events, value.NewDict().Set(s.name, state).Set("service_name", value.String(s.name)).Set("tag", value.String(s.name)))
		}
		return events, faults
	}, nil
}

// isNews tells of a change only once it has lasted for the delay.
func (s *watchedService) isNews(running bool) bool {
	switch {
	case !s.OnChangeOnly:
		return true
	case s.told == nil:
		s.told = &running
		return s.AtStart
	case *s.told == running:
		s.changed = time.Time{}
		return false
	case s.changed.IsZero():
		s.changed = time.Now()
	}
	if time.Since(s.changed).Seconds() < s.Delay {
		return false
	}
	s.told, s.changed = &running, time.Time{}
	return true
}

func processes(_ *minion.Context, a *struct {
	Wanted *value.Dict `arg:"processes"`
},
) (look, error) {
	for name, state := range a.Wanted.All() {
		if state := value.Str(state); state != "running" && state != "stopped" {
			return nil, fmt.Errorf("the process %s must be 'running' or 'stopped', not '%s'", value.Str(name), state)
		}
	}
	return func(*minion.Context) (events []*value.Dict, _ error) {
		paths, err := filepath.Glob("/proc/[0-9]*/comm")
		running := map[string]bool{}
		for _, path := range paths {
			name, _ := os.ReadFile(path) // It may have ended.
			running[strings.TrimSuffix(string(name), "\n")] = true
		}
		for name, wanted := range a.Wanted.All() {
			const longestName = 15 // The kernel keeps no more.
			state := "Stopped"
			if running[fmt.Sprintf("%.*s", longestName, value.Str(name))] {
				state = "Running"
			}
			if strings.EqualFold(state, value.Str(wanted)) {
				events = append(events, value.NewDict().Put(name, value.String(state)))
			}
		}
		return events, err
	}, nil
}
