package file

import (
	"cmp"
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type hardlinkArgs struct {
	Name     string `arg:"name" doc:"The hard link."`
	Target   string `arg:"target" doc:"The file of which it is another name."`
	Force    bool   `arg:"force=False" doc:"Replace a file that is in the way."`
	Makedirs bool   `arg:"makedirs=False" doc:"Create missing folders, for user and group."`
	ownerArgs
	DirMode *files.Mode `arg:"dir_mode=None" doc:"The mode of the folders that makedirs creates."`
	_       call.Strays `arg:"**kwargs"`
}

func hardlink(c *state.Context, a *hardlinkArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return result, err
	}
	target, targetErr := files.Lstat(c.Host, a.Target)
	info, err := files.Lstat(c.Host, a.Name)
	switch {
	case err != nil || targetErr != nil:
		return result, cmp.Or(err, targetErr)
	case !filepath.IsAbs(a.Target):
		return state.Fail("Specified target %s is not an absolute path", a.Target), nil
	case target == nil:
		return result, system.Missing("Target %s for hard link does not exist", a.Target)
	case target.Is(files.Folder):
		return state.Result{}, system.InTheWay("Unable to hard link from directory %s", a.Target)
	case info.Is(files.Folder):
		return state.Result{}, system.InTheWay("Unable to hard link to directory %s", a.Name)
	case info.SameFile(target):
		return c.Unchanged("Target of hard link %s is already pointing to %s", "The hard link %s is presently targetting %s", a.Name, a.Target), nil //nolint:misspell // Salt's comment.
	}
	pending := state.Done("Hard link %s to %s is set for creation", a.Name, a.Target).With(changed("new", a.Name))
	done := state.Done("Created new hard link %s -> %s", a.Name, a.Target).With(changed("new", a.Name))
	switch {
	case info == nil:
	case info.Links > 1:
		pending = state.Done("Link %s target is set to be changed to %s", a.Name, a.Target).With(changed("change", a.Name))
		done.Comment = "Set target of hard link " + a.Name + " -> " + a.Target
	case a.Force:
		pending = state.Done("The file or directory %s is set for removal to make way for a new hard link targeting %s", a.Name, a.Target)
		done.Changes = changed("forced", "File for hard link was forcibly replaced").Set("new", value.String(a.Name))
	default:
		return state.Result{}, system.InTheWay("File exists where the hard link %s should be", a.Name)
	}
	return a.link(c, pending, done)
}

func (a *hardlinkArgs) link(c *state.Context, pending, done state.Result) (state.Result, error) {
	want, err := a.resolveWhole(c)
	if err != nil {
		return state.Result{}, err
	}
	folder, lacksFolder := foldersFor(c, a.Name)
	return c.Change(state.Change{
		Comment: pending.Comment,
		Changes: pending.Changes,
		Expect:  func(f *system.Forecast) { files.ExpectCopy(f, a.Target, a.Name) },
		Apply: func(w system.Writer) (state.Result, error) {
			if lacksFolder && !a.Makedirs {
				return state.Fail("Directory %s for hard link is not present", folder), nil
			}
			if err := files.MakeDirs(w, folder, want.Moded(a.DirMode).Attrs); err != nil {
				return done, err
			}
			return done, files.HardLink(w, a.Target, a.Name)
		},
	})
}
