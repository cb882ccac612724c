package beacon

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/minion"
	"pinch/internal/pyre"
	"pinch/internal/system/mounts"
	"pinch/internal/value"
)

// percent is a share that is written as 63 or as '63%'.
type percent float64

func (p *percent) Unpack(v value.Value) error {
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(value.Str(v), "%")), 64)
	if *p = percent(n); err != nil {
		return fmt.Errorf("'%s' is no percentage", value.Str(v))
	}
	return nil
}

func share(used, free float64) float64 { return math.Round(1000*used/max(used+free, 1)) / 10 }

func diskUsage(_ *minion.Context, settings *value.Dict) (look, error) {
	limits := map[*pyre.Regexp]percent{}
	for point, written := range settings.All() {
		pattern, err := pyre.Compile(strings.TrimSuffix(value.Str(point), "$")+"$", 0)
		var limit percent
		if err == nil {
			err = limit.Unpack(written)
		}
		if limits[pattern] = limit; err != nil {
			return nil, fmt.Errorf("%s: %w", value.Str(point), err)
		}
	}
	return func(*minion.Context) (events []*value.Dict, _ error) {
		active, err := mounts.Active()
		told := map[string]bool{}
		for _, mount := range active {
			for pattern, limit := range limits {
				var space unix.Statfs_t
				if found, _ := pattern.Match(mount.Point); found == nil || told[mount.Point] || unix.Statfs(mount.Point, &space) != nil {
					continue
				}
				if used := share(float64(space.Blocks-space.Bfree), float64(space.Bavail)); used >= float64(limit) {
					told[mount.Point] = true
					events = append(events, value.NewDict().Set("diskusage", value.Float(used)).Set("mount", value.String(mount.Point)))
				}
			}
		}
		return events, err
	}, nil
}

func memoryUsage(_ *minion.Context, a *struct {
	Limit percent `arg:"percent"`
},
) (look, error) {
	return func(*minion.Context) ([]*value.Dict, error) {
		table, err := os.ReadFile("/proc/meminfo")
		figure := func(name string) (n float64) {
			_, rest, _ := strings.Cut(string(table), name)
			_, _ = fmt.Sscan(rest, &n) // One that is missing counts as 0.
			return n
		}
		free := figure("MemAvailable:")
		if used := share(figure("MemTotal:")-free, free); err == nil && used >= float64(a.Limit) {
			return []*value.Dict{value.NewDict().Set("memusage", value.Float(used))}, nil
		}
		return nil, err
	}, nil
}

type loadArgs struct {
	Averages     *value.Dict `arg:"averages"`
	AtStart      bool        `arg:"emitatstartup=True"`
	OnChangeOnly bool        `arg:"onchangeonly=False"`
}

// load fires while an average is outside its range, or with onchangeonly when one leaves it or comes back.
func load(_ *minion.Context, a *loadArgs) (look, error) {
	spans := []string{"1m", "5m", "15m"}
	for span, bounds := range a.Averages.All() {
		if pair := value.Items(bounds); value.IndexOf(value.StringList(spans...).Items, span) < 0 || len(pair) != 2 || !value.IsNumber(pair[0]) || !value.IsNumber(pair[1]) {
			return nil, fmt.Errorf("averages takes 1m, 5m and 15m, each with two numbers, not %s: %s", value.Str(span), value.Repr(bounds))
		}
	}
	var last *[3]bool
	return func(*minion.Context) ([]*value.Dict, error) {
		var system unix.Sysinfo_t
		if err := unix.Sysinfo(&system); err != nil {
			return nil, err
		}
		data, outside := value.NewDict(), [3]bool{}
		for i, span := range spans {
			average := float64(system.Loads[i]) / (1 << unix.SI_LOAD_SHIFT)
			if data.Set(span, value.Float(average)); a.Averages.Has(span) {
				least, _ := value.AsFloat(value.Items(a.Averages.Get(span))[0])
				most, _ := value.AsFloat(value.Items(a.Averages.Get(span))[1])
				outside[i] = average < least || average > most
			}
		}
		fires := outside != [3]bool{}
		if a.OnChangeOnly {
			fires = last == nil && a.AtStart || last != nil && *last != outside
		}
		if last = &outside; fires {
			return []*value.Dict{data}, nil
		}
		return nil, nil
	}, nil
}
