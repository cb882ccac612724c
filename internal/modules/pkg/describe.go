package pkg

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
	"pinch/render/serializer"
)

func describeFunctions() []*minion.Function {
	return []*minion.Function{
		declare("pkg.info_installed", "Describes installed packages, or with no name all of them.", infoInstalled),
		declare("pkg.show", "Gives apt's record of each version on offer. A name may have a *.", show),
		declare("pkg.list_downloaded", "Describes the package files in the manager's cache.", listDownloaded),
		declare("pkg.parse_arch", "Divides a name into the package and its architecture.", parseArch),
		declare("pkg.get_selections", "Lists the packages that dpkg is to install, hold, deinstall and purge.", getSelections),
		declare("pkg.set_selections", "Changes dpkg's selections, and gives the old and new one of each package.", setSelections),
		declare("pkg.group_info", "Lists the packages of a dnf or yum group.", groupInfo),
	}
}

func infoInstalled(s session, a *struct {
	namesArgs
	FailHard bool            `arg:"failhard=True" doc:"Fail for a package that is not installed."`
	Only     shell.CommaList `arg:"attr=None" doc:"Only these fields."`
},
) (value.Value, error) {
	have, err := s.Inventory(s.Host)
	if err != nil {
		return nil, err
	}
	if len(a.Names) == 0 {
		a.Names = []string{"*"}
	}
	all := value.NewDict()
	for _, pattern := range a.Names {
		names := glob.Filter(s.Normalize(s.Host, pattern), slices.Sorted(maps.Keys(have.Installed)))
		if len(names) == 0 && a.FailHard {
			return nil, system.Missing("the package %s is not installed", pattern)
		}
		for _, name := range names {
			fields, err := s.Describe(s.Host, name)
			if err != nil {
				return nil, err
			}
			all.Set(name, only(fields, a.Only))
		}
	}
	return all, nil
}

// only keeps the named fields, in any case, or with no names all.
func only(fields *value.Dict, names []string) *value.Dict {
	for _, key := range fields.Keys() {
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, value.Str(key)) }) {
			fields.Remove(key)
		}
	}
	return fields
}

// addVersion files what is known of one version under its package.
func addVersion(all *value.Dict, name, version string, known value.Value) {
	all.Set(name, all.Dict(name).Clone().Set(version, known))
}

func show(s session, a *struct {
	namesArgs
	Refresh call.Flag       `arg:"refresh=False" doc:"Refresh the indexes first."`
	Only    shell.CommaList `arg:"filter=None" doc:"Only these fields."`
},
) (value.Value, error) {
	if err := s.refreshIf(bool(a.Refresh), &packages.Options{}); err != nil {
		return nil, err
	}
	records, err := s.Records(s.Host, a.Names)
	all := value.NewDict()
	for _, record := range records {
		name, version := value.Str(record.Delete("Package")), value.Str(record.Delete("Version"))
		addVersion(all, name, version, only(record, a.Only))
	}
	return all, err
}

func listDownloaded(s session, _ *struct {
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
},
) (value.Value, error) {
	downloads, err := s.Downloads(s.Host)
	all := value.NewDict()
	for _, d := range downloads {
		addVersion(all, d.Target.Name, d.Version, value.NewDict().Set("path", value.String(d.File)).Set("size", value.Int(d.Size())).
			Set("creation_date_time_t", value.Int(d.ModTime().Unix())).Set("creation_date_time", value.String(d.ModTime().Format("2006-01-02T15:04:05"))))
	}
	return all, err
}

func parseArch(_ session, a *nameArgs) (value.Value, error) {
	name, architecture := packages.SplitArchitecture(a.Name)
	parts := value.NewDict().Set("name", value.String(name)).Set("arch", value.None)
	if architecture != "" {
		parts.Set("arch", value.String(architecture))
	}
	return parts, nil
}

func getSelections(s session, a *struct {
	Pattern string `arg:"pattern=None" doc:"Only the packages that match this glob."`
	State   string `arg:"state=None" doc:"Only this selection."`
},
) (value.Value, error) {
	selections, err := s.Selections(s.Host)
	lists := value.NewDict()
	if a.State != "" {
		lists.Set(a.State, value.NewList())
	}
	for _, name := range glob.Filter(cmp.Or(a.Pattern, "*"), slices.Sorted(maps.Keys(selections))) {
		if state := selections[name]; state == cmp.Or(a.State, state) {
			lists.Set(state, value.NewList(append(value.Items(lists.Get(state)), value.String(name))...))
		}
	}
	return lists, err
}

type selectArgs struct {
	Path      string      `arg:"path=None" doc:"A file as dpkg --get-selections writes it."`
	Selection value.Value `arg:"selection=None" doc:"A list of packages for each selection, also as YAML."`
	Clear     bool        `arg:"clear=False" doc:"First select all packages that are not essential for removal."`
	Saltenv   string      `arg:"saltenv=None" doc:"The environment of the file."`
}

func (a *selectArgs) wanted(c *minion.Context) (map[string]string, error) {
	if (a.Path == "") == value.IsNone(a.Selection) {
		return nil, call.BadArgument("selection", "give either 'path' or 'selection'")
	}
	if text, isText := a.Selection.(value.String); isText {
		var err error
		if a.Selection, err = serializer.Load(c.Host.Limits, "yaml", &diag.Source{Name: "selection", Text: string(text)}, nil); err != nil {
			return nil, err
		}
	}
	var lists *value.Dict
	if err := call.Unpack(&lists, a.Selection); err != nil {
		return nil, call.BadArgument("selection", "selection: %v", err)
	}
	wanted := map[string]string{}
	for state, names := range lists.All() {
		for _, name := range value.Strings(names) {
			wanted[name] = value.Str(state)
		}
	}
	if a.Path == "" {
		return wanted, nil
	}
	text, err := source.Read(source.InEnv(c, a.Saltenv), source.Spec{URL: a.Path})
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) == 2 {
			wanted[words[0]] = words[1]
		}
	}
	return wanted, err
}

func setSelections(s session, a *selectArgs) (value.Value, error) {
	wanted, err := a.wanted(s.Context)
	before, bad := s.Selections(s.Host)
	if err = cmp.Or(err, bad); err != nil {
		return nil, err
	}
	changes := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if before[name] != wanted[name] {
			changes.Set(name, packages.Change([]string{before[name]}, []string{wanted[name]}))
		}
	}
	if s.Host.Forecast != nil {
		return changes, packages.CheckSelections(wanted)
	}
	return s.Answer(func(w system.Writer) error { return s.Select(w, wanted, a.Clear) }, changes)
}

func groupInfo(s session, a *struct {
	nameArgs
	_ call.Ignored `arg:"expand=False"`
	packages.Options
},
) (value.Value, error) {
	group, err := s.Group(s.Host, a.Name, &a.Options)
	if err != nil {
		return nil, err
	}
	return value.NewDict().Set("group", value.String(a.Name)).Set("mandatory", value.StringList(group.Mandatory...)).
		Set("default", value.StringList(group.Default...)).Set("optional", value.StringList(group.Optional...)), nil
}
