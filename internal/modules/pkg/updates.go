package pkg

import (
	"maps"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

func updateFunctions() []*minion.Function {
	return []*minion.Function{
		declare("pkg.list_patches", "Describes the advisories of dnf, yum or zypper.", listPatches(false)),
		declare("pkg.list_installed_patches", "Describes the advisories that are installed.", listPatches(true)),
		declare("pkg.services_need_restart", "Lists the services that still use files which an upgrade has replaced.", outdatedServices),
	}
}

type patchesArgs struct {
	Refresh call.Flag `arg:"refresh=False" doc:"Refresh the indexes first."`
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
}

func listPatches(onlyInstalled bool) func(session, *patchesArgs) (value.Value, error) {
	return func(s session, a *patchesArgs) (value.Value, error) {
		if err := s.refreshIf(bool(a.Refresh), &packages.Options{}); err != nil {
			return nil, err
		}
		all, err := s.Advisories(s.Host, &packages.Options{})
		maps.DeleteFunc(all, func(_ string, one packages.Advisory) bool { return onlyInstalled && !one.Installed })
		return sortedDict(all, func(one packages.Advisory) value.Value {
			return value.NewDict().Set("installed", value.Bool(one.Installed)).Set("summary", one.Summary)
		}), err
	}
}

func outdatedServices(s session, _ *struct {
	_ call.Strays `arg:"**kwargs"`
},
) (value.Value, error) {
	names, err := s.OutdatedServices(s.Host)
	return value.StringList(names...), err
}
