package packages

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type apt struct{ tool }

func newApt(patience time.Duration) *apt {
	return &apt{tool{
		env: []string{
			"DEBIAN_FRONTEND=noninteractive", "APT_LISTBUGS_FRONTEND=none", "APT_LISTCHANGES_FRONTEND=none", "UCF_FORCE_CONFFOLD=1",
		},
		busy:         []string{"Could not get lock", "locked by another process"},
		scriptFailed: []string{"dpkg: error processing", "E: Problem executing scripts"},
		locks: []string{
			"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock",
			debconfFolder + "config.dat",
		},
		patience: patience,
	}}
}

func (*apt) cache() (folder, ending string) { return "/var/cache/apt/archives", ".deb" }

func releaseOption(o *Options) []string {
	return program.When(o.source() != "", "-o", "APT::Default-Release="+o.source())
}

func (a *apt) Offers(h *system.Host, names []string, o *Options) (map[string]Offer, error) {
	output, err := process.Output(a.ask(h, slices.Concat([]string{"apt-cache", "-q"}, releaseOption(o), []string{"policy", "--"}, names)...))
	offers, name := map[string]Offer{}, ""
	for line := range strings.Lines(output) {
		offer, words := offers[name], strings.Fields(strings.TrimPrefix(line, " ***"))
		switch {
		case line[0] != ' ':
			name = strings.TrimSuffix(strings.TrimSpace(line), ":")
			continue
		case len(words) != 2 || !isAmong(names, name): // apt takes an unknown name for a regular expression.
			continue
		case words[0] == "Candidate:" && words[1] != "(none)":
			offer.Candidate = words[1]
		case strings.Trim(words[1], "-0123456789") == "" && !strings.HasSuffix(words[0], ":"): // A version and its priority.
			offer.Versions = append(offer.Versions, words[0])
		default:
			continue
		}
		offers[name] = offer
	}
	return offers, err
}

func (a *apt) Upgrades(h *system.Host, o *Options) (map[string]string, error) {
	output, err := process.Output(a.ask(h, slices.Concat([]string{"apt-get", "--simulate", upgradeVerb(o)}, releaseOption(o))...))
	upgrades := map[string]string{}
	for _, words := range rows(output, 3) {
		if words[0] == "Conf" {
			upgrades[words[1]] = strings.TrimPrefix(words[2], "(")
		}
	}
	return upgrades, err
}

func upgradeVerb(o *Options) string {
	if o.DistUpgrade != nil && *o.DistUpgrade {
		return "dist-upgrade"
	}
	return "upgrade"
}

func (a *apt) refresh(w system.Writer, o *Options) (*value.Dict, error) {
	fetched := value.NewDict()
	if lists, err := os.Stat("/var/lib/apt/lists"); err == nil && o.CacheValidTime > 0 &&
		time.Since(lists.ModTime()) < time.Duration(o.CacheValidTime)*time.Second {
		return fetched, nil
	}
	output, err := process.Output(a.try(w, o, append([]string{"apt-get", "-q", "update"}, program.When(o.Strict, "-o", "APT::Update::Error-Mode=any")...)...))
	for _, words := range rows(output, 2) {
		index, _, _ := strings.Cut(strings.Join(words[1:], " "), " [")
		switch verb, _, _ := strings.Cut(words[0], ":"); verb {
		case "Get", "Ign", "Err":
			fetched.Set(index, value.Bool(verb == "Get"))
		case "Hit":
			fetched.Set(index, value.None)
		}
	}
	return fetched, err
}

// literalNames keeps apt from taking an unknown name with a dot for a regular expression, and acting on all that match.
const literalNames = "APT::Cmd::Pattern-Only=true"

// conffileFlags answer dpkg's question about an edited configuration file.
func conffileFlags(o *Options) []string {
	if o.ForceConfNew {
		return []string{"--force-confnew"}
	}
	return []string{"--force-confold", "--force-confdef"}
}

func aptGet(o *Options, words ...string) []string {
	argv := []string{"apt-get", "-q", "-y", "-o", literalNames}
	for _, flag := range conffileFlags(o) {
		argv = append(argv, "-o", "DPkg::Options::="+flag)
	}
	return slices.Concat(argv,
		// On a terminal of its own, dpkg outlives an interrupt and keeps its lock until the running script ends.
		program.When(o.holdsLifted, "-o", "Dpkg::Use-Pty=false"),
		program.When(o.InstallRecommends != nil && *o.InstallRecommends, "--install-recommends"),
		program.When(o.InstallRecommends != nil && !*o.InstallRecommends, "--no-install-recommends"),
		program.When(o.ForceYes, "--allow-remove-essential", "--allow-change-held-packages"),
		program.When(o.ForceYes || o.AllowDowngrades, "--allow-downgrades"),
		program.When(o.ForceYes || o.SkipVerify, "--allow-unauthenticated"),
		program.When(o.DownloadOnly, "--download-only"),
		releaseOption(o), words)
}

// change runs apt-get, which refuses all work after dpkg was killed until dpkg has finished its own.
// Only apt-get can tell that from a dpkg that still runs, since it has the lock when it looks.
func (a *apt) change(w system.Writer, o *Options, argv ...string) error {
	result, err := a.try(w, o, argv...)
	if err != nil || result.Code == 0 || !strings.Contains(result.Stderr, "E: dpkg was interrupted") {
		return cmp.Or(err, result.Failure())
	}
	w.Host().Log.Warnf("dpkg was interrupted earlier, so 'dpkg --configure -a' finishes its work first")
	if result, err = a.try(w, o, slices.Concat([]string{"dpkg"}, conffileFlags(o), []string{"--configure", "-a"})...); err != nil {
		return err
	}
	if result.Code != 0 { // The change may be the very one that mends or removes the package.
		w.Host().Log.Warnf("%v", result.Failure())
	}
	return a.run(w, o, argv...)
}

func (a *apt) install(w system.Writer, targets []Target, o *Options) error {
	// apt knows a package file only by its ending.
	if i := slices.IndexFunc(targets, func(t Target) bool { return t.File != "" && !strings.HasSuffix(t.File, ".deb") }); i >= 0 {
		info, err := os.Stat(targets[i].File)
		if err != nil {
			return err
		}
		return files.WithTemp(w, "", ".deb", files.OnDisk(targets[i].File, info.Size()), files.Attrs{}, func(path string) error {
			renamed := slices.Clone(targets)
			renamed[i].File = path
			return a.install(w, renamed, o)
		})
	}
	pinned := slices.ContainsFunc(targets, func(t Target) bool { return t.Version != "" })
	return a.change(w, o, slices.Concat(
		aptGet(o, "install"), program.When(pinned, "--allow-downgrades"), program.When(o.OnlyUpgrade, "--only-upgrade"),
		program.When(o.Reinstall, "--reinstall"), []string{"--"}, spell(targets, "="))...)
}

func (a *apt) remove(w system.Writer, names []string, purge bool, o *Options) error {
	return a.change(w, o, slices.Concat(aptGet(o, "remove"), program.When(purge, "--purge"), []string{"--"}, names)...)
}

func (a *apt) upgrade(w system.Writer, names []string, o *Options) error {
	if len(names) > 0 {
		return a.change(w, o, append(aptGet(o, "install", "--only-upgrade", "--"), names...)...)
	}
	return a.change(w, o, aptGet(o, upgradeVerb(o))...)
}

func (a *apt) setHolds(w system.Writer, names []string, held bool) error {
	return a.run(w, &Options{}, slices.Concat([]string{"apt-mark", "-o", literalNames}, program.When(held, "hold"), program.When(!held, "unhold"), []string{"--"}, names)...)
}
