package packages

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// describer is a manager that tells more of a package than its version.
type describer interface {
	describe(h *system.Host, name string) (*value.Dict, error)
}

// Describe returns what the manager knows of an installed package, as pkg.info_installed gives it.
func (s *System) Describe(h *system.Host, name string) (*value.Dict, error) {
	able, ok := s.Manager.(describer)
	if !ok {
		return nil, errors.New("only dpkg and rpm can describe an installed package")
	}
	return able.describe(h, name)
}

// fieldMark parts the fields of an answer. No description holds it.
const fieldMark = "\x1f"

// askFields has a program print fields, given as pairs of a key and its spelling in the program's format.
func (t *tool) askFields(h *system.Host, command []string, name string, pairs ...string) (*value.Dict, error) {
	format := ""
	for pair := range slices.Chunk(pairs, 2) {
		format += pair[1] + fieldMark
	}
	output, err := process.Output(t.ask(h, append(command, format, "--", name)...))
	texts, fields := strings.Split(output, fieldMark), value.NewDict()
	for i := 0; i < len(pairs)/2 && i < len(texts); i++ {
		if text := texts[i]; text != "" && text != "(none)" {
			fields.Set(pairs[2*i], value.String(text))
		}
	}
	return fields, err
}

func isoDate(moment time.Time) value.Value { return value.String(moment.UTC().Format(time.RFC3339)) }

func (a *apt) describe(h *system.Host, name string) (*value.Dict, error) {
	fields, err := a.askFields(h, []string{"dpkg-query", "--show", "--showformat"}, name,
		"name", "${binary:Package}", "architecture", "${Architecture}", "packager", "${Maintainer}", "source", "${source:Package}",
		"version", "${Version}", "group", "${Section}", "url", "${Homepage}", "description", `${Description}\n`)
	if list, err := os.Stat("/var/lib/dpkg/info/" + fields.Text("name") + ".list"); err == nil {
		fields.Set("install_date", isoDate(list.ModTime()))
	}
	bare, _, _ := strings.Cut(name, ":")
	copyright, _ := os.ReadFile("/usr/share/doc/" + bare + "/copyright") // Small images leave it out.
	var licenses []string
	for line := range strings.Lines(string(copyright)) {
		if license, ok := strings.CutPrefix(line, "License:"); ok {
			licenses = append(licenses, strings.TrimSpace(license))
		}
	}
	if slices.Sort(licenses); licenses != nil {
		fields.Set("license", value.String(strings.Join(slices.Compact(licenses), ", ")))
	}
	return fields, err
}

func (r *rpm) describe(h *system.Host, name string) (*value.Dict, error) {
	var pairs []string
	for key := range strings.FieldsSeq("name epoch version release arch vendor group size license packager url summary description") {
		pairs = append(pairs, key, "%{"+key+"}")
	}
	fields, err := r.askFields(h, []string{"rpm", "--query", "--queryformat"}, name, append(pairs,
		"source", "%{SOURCERPM}", "build_host", "%{BUILDHOST}", "build_date", "%{BUILDTIME}", "install_date", "%{INSTALLTIME}")...)
	for _, key := range []string{"build_date", "install_date"} {
		if seconds, err := strconv.ParseInt(fields.Text(key), 10, 64); err == nil {
			fields.Set(key, isoDate(time.Unix(seconds, 0))).Set(key+"_time_t", value.Int(seconds))
		}
	}
	return fields, err
}

// Altered lists the files of an installed package that differ from the package's.
// ignored are kinds such as "config", and options are rpm's, without their dashes.
func (s *System) Altered(h *system.Host, name string, ignored, options []string) (paths []string, err error) {
	able, ok := s.Manager.(interface{ asRPM() *rpm })
	if !ok {
		return nil, errors.New("only rpm can verify the files of a package")
	}
	argv := []string{"rpm", "--verify"}
	for _, option := range options {
		argv = append(argv, "--"+option)
	}
	result, err := able.asRPM().ask(h, append(argv, "--", name)...)
	if err == nil && result.Stdout == "" {
		err = result.Failure()
	}
	kinds := map[string]string{"c": "config", "d": "doc", "g": "ghost", "l": "license", "r": "readme"}
	for _, line := range program.Lines(result.Stdout) { // S.5....T.  c /etc/file
		marks, path, _ := strings.Cut(line, " /")
		if words := strings.Fields(marks); path != "" && (len(words) == 1 || len(words) == 2 && !slices.Contains(ignored, kinds[words[1]])) {
			paths = append(paths, "/"+path)
		}
	}
	return paths, err
}

func (r *rpm) asRPM() *rpm { return r }

// Download is a package file in the manager's cache.
type Download struct {
	Target
	fs.FileInfo
}

// Downloads lists the package files that the manager has fetched.
func (s *System) Downloads(h *system.Host) (all []Download, err error) {
	folder, ending := s.cache()
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error { // A part that cannot be read holds none.
		if entry == nil || !strings.Contains(entry.Name(), ending) || strings.Contains(path, "/partial/") {
			return nil
		}
		t, bad := s.Inspect(h, path)
		if info, gone := entry.Info(); bad == nil && gone == nil {
			t.File = path
			all = append(all, Download{t, info})
		}
		return context.Cause(h.Context)
	})
	return all, err
}
