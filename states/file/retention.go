package file

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type retentionArgs struct {
	Name   string      `arg:"name" doc:"The folder of backups."`
	Retain *value.Dict `arg:"retain" doc:"How many to keep, or 'all', of: most_recent, first_of_hour, first_of_day, first_of_week, first_of_month and first_of_year."`
	Format string      `arg:"strptime_format=None" doc:"Read each time from the name, with %Y, %y, %m, %b, %d, %H, %M, %S and %f. By default, the time of modification counts."`
	Zone   string      `arg:"timezone=None" doc:"The zone, such as Europe/Berlin, whose days and hours count for times of modification. By default the host's."`
	_      call.Strays `arg:"**kwargs"`
}

type backup struct {
	name string
	time time.Time
}

func retentionSchedule(c *state.Context, a *retentionArgs) (state.Result, error) {
	folder, err := absolute(c, a.Name)
	if err == nil && !files.IsDir(c.Host, folder) {
		err = system.Missing("Name provided to file.retention must be a directory")
	}
	if err != nil {
		return state.Result{}, err
	}
	backups, ignored, err := a.list(c, folder)
	if err != nil {
		return state.Result{}, err
	}
	keep, err := a.retained(backups)
	var kept, deleted, paths []string
	for _, b := range backups {
		if keep[b.name] {
			kept = append(kept, b.name)
		} else {
			deleted, paths = append(deleted, b.name), append(paths, filepath.Join(folder, b.name))
		}
	}
	const comment, dryComment = "%d backups were removed from %s.\n", "%d backups would have been removed from %s.\n"
	if err != nil || len(deleted) == 0 {
		return c.Unchanged(comment, dryComment, 0, folder), err
	}
	changes := value.NewDict().Set("retained", descending(kept)).Set("deleted", descending(deleted)).Set("ignored", descending(ignored))
	return removeAll(c, paths, fmt.Sprintf(dryComment, len(paths), folder), state.Done(comment, len(paths), folder).With(changes))
}

func descending(names []string) *value.List {
	slices.Sort(names)
	slices.Reverse(names)
	return value.StringList(names...)
}

// list returns the backups, newest first, and the names that are none.
func (a *retentionArgs) list(c *state.Context, folder string) (backups []backup, ignored []string, err error) {
	zone, err := time.LoadLocation(cmp.Or(a.Zone, "Local"))
	if err != nil {
		return nil, nil, call.BadArgument("timezone", "%v", err)
	}
	entries, err := files.ReadDir(c.Host, folder)
	ignored = []string{".", ".."}
	for _, e := range entries {
		stamp, ok := e.Modified.In(zone), true
		if a.Format != "" {
			if stamp, ok, err = strptime(e.Name, a.Format); err != nil {
				return nil, nil, call.BadArgument("strptime_format", "%v", err)
			}
		}
		if ok {
			backups = append(backups, backup{e.Name, stamp})
		} else {
			ignored = append(ignored, e.Name)
		}
	}
	slices.SortStableFunc(backups, func(a, b backup) int { return b.time.Compare(a.time) })
	return backups, ignored, err
}

func (a *retentionArgs) retained(backups []backup) (map[string]bool, error) {
	layouts := map[string]string{
		"most_recent": time.RFC3339Nano, "first_of_hour": "2006-01-02 15", "first_of_day": time.DateOnly,
		"first_of_week": "2006", "first_of_month": "2006-01", "first_of_year": "2006",
	}
	if a.Retain.Len() == 0 {
		return nil, call.BadArgument("retain", "retain has no rule, which would remove every backup")
	}
	keep := map[string]bool{}
	for key, v := range a.Retain.All() {
		rule, count := value.Str(key), math.MaxInt-1
		if layouts[rule] == "" || v != value.String("all") && call.Unpack(&count, v) != nil {
			return nil, call.BadArgument("retain", "retain has no rule '%s: %s'", rule, value.Str(v))
		}
		period := func(t time.Time) string { return t.Format(layouts[rule]) }
		if rule == "first_of_week" {
			count++ // The week that a new year splits counts twice.
			period = func(t time.Time) string {
				_, week := t.ISOWeek()
				return fmt.Sprint(t.Year(), week)
			}
		}
		for i, b := range backups {
			if isFirst := i+1 == len(backups) || period(backups[i+1].time) != period(b.time); isFirst && count > 0 {
				keep[b.name] = true
				count--
			}
		}
	}
	return keep, nil
}

// strptime reads a time as Python does, and reports whether all of text fits the format.
func strptime(text, format string) (stamp time.Time, ok bool, err error) {
	widths := map[byte]int{'Y': 4, 'y': 2, 'm': 2, 'd': 2, 'H': 2, 'M': 2, 'S': 2, 'f': 6}
	parts := map[byte]int{'Y': 1900, 'm': 1, 'd': 1}
	for format != "" {
		literal, rest, _ := strings.Cut(format, "%")
		if text, ok = strings.CutPrefix(text, literal); !ok || rest == "" {
			break
		}
		directive, width := rest[0], min(widths[rest[0]], len(text)-len(strings.TrimLeft(text, "0123456789")))
		switch format = rest[1:]; {
		case directive == 'b':
			width = min(3, len(text))
			month, err := time.Parse("Jan", text[:width])
			parts['m'], ok = int(month.Month()), err == nil
		case widths[directive] == 0:
			return stamp, false, fmt.Errorf("pinch does not implement the directive %%%c", directive)
		default:
			parts[directive], err = strconv.Atoi(text[:width])
			ok = err == nil && (directive != 'Y' || width == 4)
		}
		if text = text[width:]; !ok {
			return stamp, false, nil
		}
	}
	if year, short := parts['y']; short {
		parts['Y'] = 1969 + (year+31)%100
	}
	stamp = time.Date(parts['Y'], time.Month(parts['m']), parts['d'], parts['H'], parts['M'], parts['S'], parts['f'], time.UTC)
	valid := int(stamp.Month()) == parts['m'] && stamp.Day() == parts['d'] && stamp.Hour() == parts['H'] && stamp.Minute() == parts['M']
	return stamp, ok && text == "" && valid, nil
}
