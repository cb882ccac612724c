package grains

import (
	"pinch/internal/config"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Update is a call of Store, as a system.Plan.
type Update struct {
	Config        *config.Config
	Live, Changes *value.Dict
	Destructive   bool
}

// expected is a top-level grain as a dry run would leave it, or nil if removed.
type expected struct{ value value.Value }

// Expect is the dry run's twin of Apply.
func (u Update) Expect(f *system.Forecast) {
	for name, v := range u.Changes.All() {
		if u.Destructive && value.IsNone(v) {
			v = nil
		}
		system.Expect(f, value.Str(name), expected{v})
	}
}

// Apply stores the changes.
func (u Update) Apply(w system.Writer) error {
	return Store(w, u.Config, u.Live, u.Changes, u.Destructive)
}

// Seen returns a dict with one top-level grain, as a dry run's earlier states would leave it.
func Seen(h *system.Host, live *value.Dict, name string) *value.Dict {
	grain, ok := system.Expected[expected](h.Forecast, name)
	if !ok {
		grain.value = live.Get(name)
	}
	if grain.value == nil {
		return value.NewDict()
	}
	return value.NewDict().Set(name, grain.value)
}
