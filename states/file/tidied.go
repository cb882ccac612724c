package file

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/pyre"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// byteSize is a number of bytes, such as 512, "4k", "4KiB" or "4kB".
type byteSize float64

func (s *byteSize) Unpack(v value.Value) error {
	text := strings.ToLower(value.Str(v))
	digits := strings.TrimRight(text, "bikmgtpe ")
	unit := cmp.Or(strings.TrimSpace(text[len(digits):]), "b")
	number, err := strconv.ParseFloat(digits, 64)
	power, base := strings.IndexByte("bkmgtpe", unit[0]), 1024.0
	if unit[1:] == "b" {
		base = 1000
	}
	if err != nil || power < 0 || !slices.Contains([]string{"", "b", "ib"}, unit[1:]) {
		return fmt.Errorf("'%s' is not a size such as 512, 4k or 10MB", text)
	}
	*s = byteSize(number * math.Pow(base, float64(power)))
	return nil
}

type tidiedArgs struct {
	Name          string      `arg:"name" doc:"The folder."`
	Age           float64     `arg:"age=0" doc:"Remove what is at least this many days old."`
	Size          byteSize    `arg:"size=0" doc:"Remove what is at least this large."`
	Operator      string      `arg:"age_size_logical_operator='OR'" doc:"Whether age AND size must apply, or one OR the other. With OR, the default of either matches every file."`
	Only          string      `arg:"age_size_only=None" doc:"Consider only 'age' or only 'size'."`
	Time          string      `arg:"time_comparison='atime'" doc:"The time that gives the age: atime, mtime or ctime."`
	Matches       []string    `arg:"matches=None" doc:"Regular expressions, one of which a name must match."`
	Exclude       []string    `arg:"exclude=None" doc:"Regular expressions for names to spare."`
	FullPathMatch bool        `arg:"full_path_match=False" doc:"Match the whole path instead of the name."`
	Rmdirs        bool        `arg:"rmdirs=False" doc:"Remove folders too, with all in them."`
	Rmlinks       bool        `arg:"rmlinks=True" doc:"Remove symlinks too."`
	Followlinks   bool        `arg:"followlinks=False" doc:"Go into symlinks to folders."`
	_             call.Strays `arg:"**kwargs"`
}

func tidied(c *state.Context, a *tidiedArgs) (state.Result, error) {
	path, err := absolute(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	info, _ := files.Stat(c.Host, path)
	if !info.Is(files.Folder) {
		return state.Result{}, system.Missing("%s does not exist or is not a directory.", path)
	}
	doomed, err := a.collect(c.Host, path, []*files.Info{info})
	if err != nil || len(doomed) == 0 {
		return state.Done("Nothing to remove from directory %s", path), err
	}
	done := state.Done("Removed %d files or directories from directory %s", len(doomed), path)
	return removeAll(c, doomed, path+" is set for tidy", done.With(value.NewDict().Set("removed", value.StringList(doomed...))))
}

func removeAll(c *state.Context, paths []string, dryComment string, done state.Result) (state.Result, error) {
	doomed := strangers{top: paths}
	return c.Change(state.Change{
		Comment: dryComment,
		Changes: done.Changes,
		Expect:  doomed.expect,
		Apply:   func(w system.Writer) (state.Result, error) { return done, doomed.remove(w) },
	})
}

// collect lists what to remove: first what lies deeper, then files, then folders.
func (a *tidiedArgs) collect(h *system.Host, folder string, above []*files.Info) (doomed []string, err error) {
	entries, err := files.ReadDir(h, folder)
	var plain, folders []string
	for _, e := range entries {
		target := e.Info
		if e.Kind == files.Link && a.Followlinks {
			target, _ = files.Stat(h, e.Path)
		}
		if target.Is(files.Folder) && !slices.ContainsFunc(above, target.SameFile) {
			deeper, err := a.collect(h, e.Path, append(above, target))
			if err != nil {
				return nil, err
			}
			doomed = append(doomed, deeper...)
		}
		switch selected, err := a.selects(e); {
		case err != nil:
			return nil, err
		case selected && target.Is(files.Folder):
			folders = append(folders, e.Path)
		case selected:
			plain = append(plain, e.Path)
		}
	}
	return slices.Concat(doomed, plain, folders), err
}

func (a *tidiedArgs) selects(e files.Entry) (bool, error) {
	if e.Kind == files.Folder && !a.Rmdirs || e.Kind == files.Link && !a.Rmlinks || !a.isDue(e.Info) {
		return false, nil
	}
	name := e.Name
	if a.FullPathMatch {
		name = e.Path
	}
	if excluded, err := matchesAny(a.Exclude, name); excluded || err != nil || a.Matches == nil {
		return !excluded, err
	}
	return matchesAny(a.Matches, name)
}

func matchesAny(expressions []string, name string) (matches bool, err error) {
	for _, expression := range expressions {
		pattern, err := pyre.Compile(expression, 0)
		if err == nil {
			matches, err = textedit.Found(pattern.Match(name))
		}
		if matches || err != nil {
			return matches, err
		}
	}
	return false, nil
}

func (a *tidiedArgs) isDue(info *files.Info) bool {
	stamp, size := info.Accessed, info.Size
	switch strings.ToLower(a.Time) {
	case "mtime":
		stamp = info.Modified
	case "ctime":
		stamp = info.Changed
	}
	if info.Kind == files.Folder || info.Kind == files.Link {
		size = 0
	}
	day := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	old, large := day(time.Now()).Sub(day(stamp)).Abs().Hours()/24 >= a.Age, byteSize(size) >= a.Size
	switch {
	case strings.EqualFold(a.Only, "age"):
		return old
	case strings.EqualFold(a.Only, "size"):
		return large
	case strings.EqualFold(a.Operator, "and"):
		return old && large
	}
	return old || large
}
