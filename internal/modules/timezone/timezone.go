// Package timezone holds the execution functions for the time zone.
package timezone

import (
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/system/timezone"
	"pinch/internal/value"
)

// Functions returns the timezone module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("timezone.get_zone", "Gives the name of the time zone.", getZone),
		call.Declare("timezone.get_zonecode", "Gives the zone's abbreviation, such as 'CET'.", nowAs("MST")),
		call.Declare("timezone.get_offset", "Gives the zone's offset, such as '+0100'.", nowAs("-0700")),
		call.Declare("timezone.set_zone", "Sets the time zone.", setZone),
		call.Declare("timezone.zone_compare", "Tells whether the time zone is this one.", func(c *minion.Context, a *zoneArgs) (value.Value, error) {
			return value.Bool(timezone.Is(c.Host, a.Name)), nil
		}),
		minion.DeclareEdit("timezone.get_hwclock", "Gives 'UTC' or 'localtime'.", openClock, func(clock timezone.Clock, _ *call.NoArgs) (value.Value, error) {
			return value.String(clock.Mode()), nil
		}),
		minion.DeclareEdit("timezone.set_hwclock", "Records what the hardware clock shows.", openClock, func(clock timezone.Clock, a *clockArgs) (value.Value, error) {
			return value.True, clock.SetMode(a.Mode)
		}),
	}
}

type (
	zoneArgs struct {
		Name string `arg:"timezone" doc:"The zone, such as 'Europe/Oslo'."`
	}
	clockArgs struct {
		Mode string `arg:"clock" doc:"'UTC' or 'localtime'."`
	}
)

func openClock[A any](c *minion.Context, _ *A) (timezone.Clock, error) {
	return timezone.OpenClock(c.Host)
}

func getZone(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	name, err := timezone.Get(c.Host)
	return value.String(name), err
}

// nowAs reads the zone afresh, since a state may have changed it.
func nowAs(layout string) func(*minion.Context, *call.NoArgs) (value.Value, error) {
	return func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
		data, info, err := files.ReadText(c.Host, "/etc/localtime")
		if info == nil {
			return value.String(time.Now().UTC().Format(layout)), err
		}
		zone, err := time.LoadLocationFromTZData("", []byte(data))
		if err != nil {
			return nil, err
		}
		return value.String(time.Now().In(zone).Format(layout)), nil
	}
}

func setZone(c *minion.Context, a *zoneArgs) (value.Value, error) {
	change, err := timezone.Set(c.Host, a.Name)
	if err != nil {
		return nil, err
	}
	return c.Carry(change, value.True)
}
