package packages

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type apk struct{ tool }

func newApk(patience time.Duration) *apk {
	return &apk{tool{
		busy: []string{"Unable to lock database"}, scriptFailed: []string{"exited with error"}, locks: []string{"/lib/apk/db/lock"}, patience: patience,
	}}
}

func (*apk) cache() (folder, ending string) { return "/etc/apk/cache/", ".apk" }

func (*apk) Normalize(_ *system.Host, name string) string { return name }

// Compare puts the suffixes of a prerelease before the release, and all others after it.
func (*apk) Compare(a, b string) int {
	mark := strings.NewReplacer("_alpha", "~alpha", "_beta", "~beta", "_pre", "~pre", "_rc", "~rc")
	return compareWith(compareRPM, mark.Replace(a), mark.Replace(b))
}

type apkDatabase struct {
	Inventory
	provided []string
}

func readApk(h *system.Host) (*apkDatabase, error) {
	file := system.Shared(h, func() *system.Parsed[*apkDatabase] { return &system.Parsed[*apkDatabase]{} })
	return file.Get("/lib/apk/db/installed", parseApk)
}

func parseApk(data []byte) *apkDatabase {
	db, name := &apkDatabase{Inventory: Inventory{Installed: map[string][]string{}}}, ""
	for line := range strings.SplitSeq(string(data), "\n") {
		switch field, text, _ := strings.Cut(line, ":"); field {
		case "P":
			name = text
		case "V":
			db.Installed[name] = []string{text}
		case "p":
			for provided := range strings.FieldsSeq(text) {
				provided, _, _ = strings.Cut(provided, "=")
				db.provided = append(db.provided, provided)
			}
		}
	}
	return db
}

func (*apk) Inventory(h *system.Host) (*Inventory, error) {
	db, err := readApk(h)
	if err != nil {
		return nil, err
	}
	return &db.Inventory, nil
}

func (*apk) Provided(h *system.Host, name string) (bool, error) {
	db, err := readApk(h)
	return err == nil && slices.Contains(db.provided, name), err
}

func (a *apk) Offers(h *system.Host, names []string, _ *Options) (map[string]Offer, error) {
	output, err := process.Output(a.ask(h, append([]string{"apk", "search", "--exact", "--all", "--"}, names...)...))
	versions := stock{}
	for _, line := range program.Lines(output) {
		if name, version, ok := cutVersion(line); ok && isAmong(names, name) {
			versions.add(name, "", version)
		}
	}
	return offersOf(versions, a.Compare), err
}

func (a *apk) Upgrades(h *system.Host, _ *Options) (map[string]string, error) {
	output, err := process.Output(a.ask(h, "apk", "version", "--limit", "<"))
	upgrades := map[string]string{}
	for _, words := range rows(output, 3) {
		if name, _, ok := cutVersion(words[0]); ok && words[1] == "<" {
			upgrades[name] = words[2]
		}
	}
	return upgrades, err
}

// Inspect reads .PKGINFO, which comes first in the archive but for the signature.
func (*apk) Inspect(_ *system.Host, path string) (t Target, err error) {
	file, err := os.Open(path)
	if err != nil {
		return t, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return t, err
	}
	archive := tar.NewReader(unpacked)
	for header := (&tar.Header{}); header.Name != ".PKGINFO"; {
		if header, err = archive.Next(); err != nil {
			return t, err
		}
	}
	info, err := io.ReadAll(io.LimitReader(archive, 1<<20))
	fields := map[string]string{}
	for _, words := range rows(string(info), 3) {
		fields[words[0]] = words[2]
	}
	return inspected(fields["pkgname"]+" "+fields["pkgver"], err)
}

func (a *apk) Owner(h *system.Host, path string) (string, error) {
	result, err := a.ask(h, "apk", "info", "--quiet", "--who-owns", "--", path)
	return strings.TrimSpace(result.Stdout), err
}

func (a *apk) Files(h *system.Host, name string) ([]string, error) {
	output, err := process.Output(a.ask(h, "apk", "info", "--quiet", "--contents", "--", name))
	paths := program.Lines(output)
	for i := range paths {
		paths[i] = "/" + paths[i]
	}
	return paths, err
}

func (a *apk) change(w system.Writer, o *Options, words []string, names ...string) error {
	return a.run(w, o, slices.Concat([]string{"apk"}, words, program.When(o.SkipVerify, "--allow-untrusted"),
		program.When(o.source() != "", "--repository", o.source()), []string{"--"}, names)...)
}

func (a *apk) refresh(w system.Writer, o *Options) (*value.Dict, error) {
	return nil, a.change(w, o, []string{"update"})
}

func (a *apk) install(w system.Writer, targets []Target, o *Options) error {
	err := a.change(w, o, []string{"add", "--upgrade"}, spell(targets, "=")...)
	if err != nil || !o.Reinstall {
		return err
	}
	return a.change(w, o, []string{"fix", "--reinstall"}, Names(targets)...)
}

func (a *apk) remove(w system.Writer, names []string, purge bool, o *Options) error {
	return a.change(w, o, append([]string{"del"}, program.When(purge, "--purge")...), names...)
}

func (a *apk) upgrade(w system.Writer, names []string, o *Options) error {
	return a.change(w, o, []string{"upgrade"}, names...)
}
