package repos

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// ini is the store of a manager that keeps each repository in a section of an INI file.
type ini struct {
	// folder holds files that end in .repo, unless there is the one file.
	folder, file string
	equals       string
	// locations are the settings that say where a repository is. One excludes the others.
	locations []string
	// translate turns the arguments into settings.
	translate func(*Spec) *value.Dict
	// finish adds to a plan what else the manager needs.
	finish func(*Spec, *Plan)
	// farewell, if not nil, words a removal.
	farewell func(*section) value.Value
}

func yum() ini {
	return ini{
		folder: "/etc/yum.repos.d", equals: "=", locations: []string{"baseurl", "mirrorlist", "metalink"},
		translate: func(s *Spec) *value.Dict {
			return s.Settings.Clone().Set("name", value.String(cmp.Or(s.HumanName, s.Name))).Set("enabled", value.Bool(s.enabled()))
		},
		finish: func(*Spec, *Plan) {},
	}
}

func zypper() ini {
	return ini{
		folder: "/etc/zypp/repos.d", equals: "=", locations: []string{"baseurl", "mirrorlist", "metalink"},
		translate: func(s *Spec) *value.Dict {
			settings := value.NewDict().Set("name", value.String(cmp.Or(s.HumanName, s.Name))).Set("enabled", value.Bool(s.enabled()))
			if s.Refresh != nil {
				settings.Set("autorefresh", value.Bool(*s.Refresh))
			}
			settings.Update(renamed(s.Settings, map[string]string{"url": "baseurl", "cache": "keeppackages"})).Delete("gpgautoimport")
			return settings
		},
		finish: func(s *Spec, plan *Plan) {
			plan.refresh, plan.trusted = value.Truth(s.Settings.Get("gpgautoimport")) && s.enabled(), s.Name
		},
		farewell: func(gone *section) value.Value {
			shown := cmp.Or(gone.settings().Text("name"), gone.name)
			return value.NewDict().Set(gone.name, value.True).Set("message", value.String("Repository '"+shown+"' has been removed."))
		},
	}
}

func pacman() ini {
	return ini{
		file: "/etc/pacman.conf", equals: " = ", locations: []string{"Server", "Include"},
		translate: func(s *Spec) *value.Dict {
			settings := renamed(s.Settings, map[string]string{"baseurl": "Server", "server": "Server", "include": "Include", "siglevel": "SigLevel"})
			if check := settings.Delete("gpgcheck"); check != nil && !settings.Has("SigLevel") {
				settings.Set("SigLevel", value.String(map[bool]string{true: "Required", false: "Never"}[value.Truth(check)]))
			}
			if settings.Set("Usage", value.None); !s.enabled() {
				settings.Set("Usage", value.String("Sync"))
			}
			return settings
		},
		finish: func(s *Spec, plan *Plan) { plan.refresh = s.wantsRefresh() },
	}
}

func renamed(settings *value.Dict, names map[string]string) *value.Dict {
	result := value.NewDict()
	for key, v := range settings.All() {
		result.Set(cmp.Or(names[value.Str(key)], value.Str(key)), v)
	}
	return result
}

// Strays cannot know every setting, so it names only those that are close to a common one.
func (ini) Strays(s *Spec) []string {
	common := strings.Fields(`humanname baseurl mirrorlist metalink gpgcheck gpgkey repo_gpgcheck pkg_gpgcheck enabled disabled priority
		comments exclude excludepkgs includepkgs include sslverify sslcacert sslclientcert sslclientkey metadata_expire failovermethod
		autorefresh gpgautoimport skip_if_unavailable enabled_metadata module_hotfixes keeppackages server siglevel Server SigLevel Include`)
	return slices.DeleteFunc(keysOf(s.Settings), func(key string) bool { return slices.Contains(common, key) || diag.Nearest(key, common) == "" })
}

func (i ini) sections(h *system.Host) ([]*section, error) {
	paths, err := []string{i.file}, error(nil)
	if i.file == "" {
		paths, err = filesIn(h, i.folder, ".repo")
	}
	var all []*section
	for _, path := range paths {
		text, _, err := files.ReadText(h, path)
		if err != nil {
			return nil, err
		}
		all = append(all, parseSections(path, text)...)
	}
	return slices.DeleteFunc(all, func(s *section) bool { return s.name == "options" && i.file != "" }), err
}

func (i ini) find(h *system.Host, s *Spec) (*section, error) {
	i.folder = cmp.Or(s.Folder, i.folder)
	all, err := i.sections(h)
	for _, candidate := range all {
		owner, project, _ := strings.Cut(strings.Replace(s.COPR, "@", "group_", 1), "/")
		isCOPR := strings.HasPrefix(candidate.name, "copr:") && strings.HasSuffix(candidate.name, ":"+owner+":"+project)
		if s.COPR == "" && candidate.name == s.Name || s.COPR != "" && isCOPR {
			return candidate, nil
		}
	}
	return nil, err
}

func (i ini) List(h *system.Host) (*value.Dict, error) {
	all, err := i.sections(h)
	listed := value.NewDict()
	for _, s := range all {
		listed.Set(s.name, s.settings().Set("file", value.String(s.path)))
	}
	return listed, err
}

func (i ini) Get(h *system.Host, s *Spec) (*value.Dict, error) {
	found, err := i.find(h, s)
	if found == nil {
		return nil, err
	}
	return found.settings(), nil
}

func (i ini) Configure(h *system.Host, s *Spec) (*Plan, error) {
	found, err := i.find(h, s)
	if err != nil {
		return nil, err
	}
	if found == nil && s.COPR != "" {
		return &Plan{before: func(w system.Writer) error { return run(w, "", "dnf", "-y", "copr", "enable", s.COPR) }}, nil
	}
	settings := i.translate(s)
	if found != nil && s.HumanName == "" && (s.COPR != "" || s.Partial) {
		settings.Delete("name")
	}
	if found != nil && s.Partial && s.Enabled == nil && s.Disabled == nil {
		settings.Delete("enabled")
	}
	given := slices.DeleteFunc(slices.Clone(i.locations), func(key string) bool { return !value.Truth(settings.Get(key)) })
	if len(given) > 1 || len(given) == 0 && found == nil {
		return nil, fmt.Errorf("the repository %s needs one of %s, and only one", s.Name, strings.Join(i.locations, ", "))
	}
	for _, key := range i.locations {
		if len(given) == 1 && key != given[0] {
			settings.Set(key, value.None)
		}
	}
	isNew := found == nil
	if isNew {
		if found, err = i.newSection(h, cmp.Or(s.Folder, i.folder), s.Name); err != nil {
			return nil, err
		}
	}
	before := found.settings()
	i.edit(found, settings, s.Comments)
	plan := &Plan{edits: []edit{{path: found.path, text: found.text()}}}
	if !isNew {
		if plan.Changes = differences(before, found.settings()); plan.Changes.Len() == 0 {
			return nil, nil
		}
	}
	i.finish(s, plan)
	return plan, nil
}

func (i ini) newSection(h *system.Host, folder, name string) (*section, error) {
	if name == "" || strings.ContainsAny(name, "/[]\n") {
		return nil, fmt.Errorf("%q cannot be the ID of a repository", name)
	}
	path := cmp.Or(i.file, folder+"/"+name+".repo")
	text, _, err := files.ReadText(h, path)
	return &section{path: path, name: name, head: endLine(text), lines: []string{"[" + name + "]\n", "\n"}}, err
}

func (i ini) edit(s *section, settings *value.Dict, comments []string) {
	current := s.settings()
	for key, wanted := range settings.All() {
		text := strings.TrimSpace(strings.Join(value.Strings(wanted), "\n"))
		if truth, ok := wanted.(value.Bool); ok {
			text = map[value.Bool]string{true: "1", false: "0"}[truth]
			if old, known := switchOf(current, value.Str(key)); known && old == bool(truth) {
				continue
			}
		}
		if text != current.Text(value.Str(key)) {
			s.set(value.Str(key), i.equals, text)
		}
	}
	var bare []string
	for _, comment := range comments {
		for line := range strings.Lines(comment) {
			bare = append(bare, strings.TrimSpace(strings.TrimLeft(line, "#")))
		}
	}
	if comments != nil && !slices.Equal(bare, value.Strings(current.Get("comments"))) {
		s.setComments(bare)
	}
}

// switchOf reads a setting as a truth value. An existing repository is enabled unless it says otherwise.
func switchOf(settings *value.Dict, key string) (on, known bool) {
	if !settings.Has(key) {
		return true, key == "enabled" && settings.Len() > 0
	}
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(settings.Text(key))), true
}

func (i ini) Remove(h *system.Host, s *Spec) (*Plan, error) {
	found, err := i.find(h, s)
	if found == nil {
		return nil, err
	}
	rest := found.head + found.tail
	plan := removal(found.name, edit{found.path, rest, i.file == "" && len(parseSections(found.path, rest)) == 0})
	if i.farewell != nil {
		plan.Farewell = i.farewell(found)
	}
	return plan, nil
}
