// Package saltversion compares the release of Salt that pinch is compatible
// with to one that is given by its code name.
package saltversion

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/internal/version"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		comparison("equal", "is", func(ours, named int) bool { return ours == named }),
		comparison("greater_than", "is newer than", func(ours, named int) bool { return ours > named }),
		comparison("less_than", "is older than", func(ours, named int) bool { return ours < named }),
		call.Declare("salt_version.get_release_number", "Returns the number of a release, or None.", number),
	}
}

// release returns the major version for a code name. The releases before Neon
// had dates for numbers, and here count down from it.
func release(name string) (major int, known bool) {
	names := strings.Fields("hydrogen helium lithium beryllium boron carbon nitrogen oxygen fluorine neon sodium magnesium " +
		"aluminium silicon phosphorus sulfur chlorine argon potassium calcium scandium titanium vanadium chromium manganese iron")
	i := slices.Index(names, strings.ToLower(name))
	return 3000 + i - slices.Index(names, "neon"), i >= 0
}

type nameArgs struct {
	Name string `arg:"name" doc:"A code name, from Hydrogen to Iron."`
}

func number(_ *minion.Context, a *nameArgs) (value.Value, error) {
	dated := strings.Fields("2014.1 2014.7 2015.5 2015.8 2016.3 2016.11 2017.7 2018.3 2019.2")
	switch major, known := release(a.Name); {
	case !known:
		return value.None, nil
	case major < 3000:
		return value.String(dated[len(dated)+major-3000]), nil
	default:
		return value.String(strconv.Itoa(major)), nil
	}
}

func comparison(name, relation string, holds func(ours, named int) bool) *minion.Function {
	return call.Declare("salt_version."+name, "Reports whether the release of Salt that pinch follows "+relation+" the named one.",
		func(_ *minion.Context, a *nameArgs) (value.Value, error) {
			named, known := release(a.Name)
			if !known {
				return nil, call.BadArgument("name", "pinch knows no release of Salt called '%s'", a.Name)
			}
			major, _, _ := strings.Cut(version.Salt, ".")
			ours, err := strconv.Atoi(major)
			return value.Bool(holds(ours, named)), err
		})
}
