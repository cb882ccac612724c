// Package locale generates locales, and sets the system's.
package locale

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

// Default is the file that holds the system's locale.
type Default struct{ *files.Draft }

// OpenDefault reads it.
func OpenDefault(h *system.Host) (Default, error) {
	path := "/etc/locale.conf"
	if h.Grain("os_family") == value.Value(value.String("Debian")) {
		path = "/etc/default/locale"
	}
	draft, err := files.NewDraft(h, path)
	return Default{draft}, err
}

func (d Default) setting() (index int, name string) {
	for i, line := range slices.Backward(d.Lines()) {
		if text, ok := strings.CutPrefix(line, "LANG="); ok {
			return i, strings.Trim(text, `"' `)
		}
	}
	return d.Len(), ""
}

// Name returns the system's locale, or "".
func (d Default) Name() string {
	_, name := d.setting()
	return name
}

// SetName sets the system's locale.
func (d Default) SetName(name string) error {
	if i, current := d.setting(); current != name {
		d.Replace(i, min(i+1, d.Len()), `LANG="`+name+`"`)
	}
	return check(name)
}

// Apply goes through a running systemd, which then gives the locale to the services that it starts.
func (d Default) Apply(w system.Writer) error {
	if d.Changed() && services.SystemdRuns() {
		argv := []string{"localectl", "set-locale"}
		for _, line := range d.Lines() {
			if strings.HasPrefix(line, "LANG") || strings.HasPrefix(line, "LC_") && !strings.HasPrefix(line, "LC_ALL=") {
				argv = append(argv, strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimSpace(line)))
			}
		}
		// Without D-Bus it fails, and some systems keep its file apart from their own.
		if process.Do(w, process.Command{Argv: argv}) == nil {
			if now, err := OpenDefault(w.Host()); err != nil || now.Name() == d.Name() {
				return err
			}
		}
	}
	return d.Draft.Apply(w)
}

// check refuses what a shell that reads the file, or a program, would take for more than a name.
func check(name string) error {
	if name == "" || name[0] == '-' || strings.ContainsAny(name, "\"'`$\\/\r\n") {
		return fmt.Errorf("%q is not the name of a locale", name)
	}
	return nil
}

// parts reads "language_TERRITORY.codeset@modifier charmap".
func parts(name string) (source, codeset, charmap string) {
	name, charmap, _ = strings.Cut(strings.TrimSpace(name), " ")
	name, modifier, modified := strings.Cut(name, "@")
	if source, codeset, _ = strings.Cut(name, "."); modified {
		source += "@" + modifier
	}
	return source, codeset, strings.TrimSpace(charmap)
}

// normal gives all spellings of a locale one form.
func normal(name string) string {
	source, codeset, _ := parts(name)
	return strings.ToLower(source + "." + strings.ReplaceAll(codeset, "-", ""))
}

// List returns the locales that are generated.
func List(h *system.Host) ([]string, error) {
	listed, err := process.Output(process.Query(h, process.Command{Argv: []string{"locale", "-a"}}))
	return strings.Fields(listed), err
}

// Available reports whether a locale is generated.
func Available(h *system.Host, name string) (bool, error) {
	if _, ok := system.Expected[Generation](h.Forecast, normal(name)); ok {
		return true, nil
	}
	names, err := List(h)
	return slices.ContainsFunc(names, func(other string) bool { return normal(other) == normal(name) }), err
}

// Generation is the making of a locale. It is a system.Plan.
type Generation struct {
	name string
	// list is nil on a host that has no /etc/locale.gen.
	list *files.Draft
	argv []string
}

// Generate plans to make a locale.
func Generate(h *system.Host, name string) (Generation, error) {
	source, codeset, charmap := parts(name)
	if err := check(name); err != nil {
		return Generation{}, err
	}
	if !files.Exists(h, "/usr/share/i18n/locales/"+source) {
		return Generation{}, system.Missing("there is no locale %s in /usr/share/i18n/locales", source)
	}
	bare := strings.Fields(name)[0]
	g := Generation{name: name, argv: []string{"localedef", "-i", source, "-f", cmp.Or(charmap, codeset, "UTF-8"), bare}}
	list, err := files.NewDraft(h, "/etc/locale.gen")
	if err != nil || list.Info == nil {
		return g, err
	}
	g.list, g.argv = list, []string{"locale-gen", "--keep-existing"}
	for i, line := range list.Lines() {
		if fields := strings.Fields(strings.TrimLeft(line, "# ")); len(fields) == 2 && normal(fields[0]) == normal(name) {
			if line[0] == '#' { // Salt leaves an empty line too.
				list.Replace(i, i+1, strings.Join(fields, " "), "")
			}
			return g, nil
		}
	}
	list.Append(bare + " " + cmp.Or(charmap, codeset, "UTF-8"))
	return g, nil
}

// Expect is the dry run's twin of Apply.
func (g Generation) Expect(f *system.Forecast) {
	if system.Expect(f, normal(g.name), g); g.list != nil {
		g.list.Expect(f)
	}
}

// Apply lists the locale, so that it outlives an upgrade, and generates it.
func (g Generation) Apply(w system.Writer) error {
	if g.list != nil {
		if err := g.save(w); err != nil {
			return err
		}
	}
	said, err := process.Output(process.Run(w, process.Command{Argv: g.argv, MergeStderr: true}))
	if err != nil {
		return err
	}
	made, err := Available(w.Host(), g.name)
	if err == nil && !made {
		err = fmt.Errorf("%s did not make the locale %s: %s", g.argv[0], g.name, strings.TrimSpace(said))
	}
	return err
}

// save keeps the old list beside the new one, as Salt does.
func (g Generation) save(w system.Writer) error {
	if !g.list.Changed() {
		return nil
	}
	return files.Rewrite(w, g.list.Path, g.list.String(), ".bak")
}
