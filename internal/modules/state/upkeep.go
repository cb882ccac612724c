package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/grains"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

func upkeep() []*minion.Function {
	return []*minion.Function{
		call.Declare("state.disable", "Keeps the highstate, SLS files or state functions from running, by the grain `state_runs_disabled`.", switchTo("disabled")),
		call.Declare("state.enable", "Undoes `state.disable`.", switchTo("enabled")),
		call.Declare("state.list_disabled", "Lists what `state.disable` has named.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return cmp.Or(c.Grains.Get(converge.DisabledGrain), value.Value(value.String(""))), nil
		}),
		call.Declare("state.clear_cache", "Removes and lists the compiled states that Salt has left in the cache. pinch keeps none.", clearCache),
	}
}

type switchArgs struct {
	Names shell.CommaList `arg:"states" doc:"'highstate', SLS names, or globs of state functions, with commas between."`
}

func switchTo(goal string) func(*minion.Context, *switchArgs) (value.Value, error) {
	return func(c *minion.Context, a *switchArgs) (value.Value, error) {
		before := value.Strings(c.Grains.Get(converge.DisabledGrain))
		disabled, notes := slices.Clone(before), []string{}
		for _, name := range a.Names {
			already := ""
			switch at := slices.Index(disabled, name); {
			case goal == "disabled" && at < 0:
				disabled = append(disabled, name)
			case goal == "enabled" && at >= 0:
				disabled = slices.Delete(disabled, at, at+1)
			default:
				already = "already "
			}
			notes = append(notes, "Info: "+name+" state "+already+goal+".")
		}
		result := value.NewDict().Set("res", value.True).Set("msg", value.String(strings.Join(notes, "\n")))
		if slices.Equal(before, disabled) {
			return result, nil
		}
		return c.Answer(func(w system.Writer) error {
			return grains.Store(w, c.Config, c.Grains, value.NewDict().Set(converge.DisabledGrain, value.StringList(disabled...)), false)
		}, result)
	}
}

// disabledSLS says which of the names that a call asks for may not run.
func disabledSLS(c *minion.Context, names []string) (refusals []string) {
	for _, name := range names {
		for _, pattern := range value.Strings(c.Grains.Get(converge.DisabledGrain)) {
			top, _, _ := strings.Cut(pattern, ".")
			if pattern == name {
				refusals = append(refusals, fmt.Sprintf(`The state file "%s" is currently disabled, to re-enable, run state.enable %[1]s.`, name))
			} else if strings.Contains(pattern, ".*") && strings.HasPrefix(name, top+".") {
				refusals = append(refusals, fmt.Sprintf(`The state file "%s" is currently disabled by "%s", to re-enable, run state.enable %[2]s.`, name, pattern))
			}
		}
	}
	return refusals
}

func clearCache(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	entries, err := files.ReadDir(c.Host, c.Config.CacheDir)
	if err != nil && !files.IsAbsent(err) {
		return nil, err
	}
	var names, paths []string
	for _, e := range entries {
		if e.Kind == files.Regular && strings.HasSuffix(e.Name, ".cache.p") {
			names, paths = append(names, e.Name), append(paths, e.Path)
		}
	}
	return c.Answer(func(w system.Writer) error { return files.RemoveEach(w, paths) }, value.StringList(names...))
}
