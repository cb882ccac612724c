package file

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

type touchArgs struct {
	Name     string      `arg:"name" doc:"The file."`
	Atime    *float64    `arg:"atime=None" doc:"The time of access, in seconds since 1970. By default, now."`
	Mtime    *float64    `arg:"mtime=None" doc:"The time of modification, in seconds since 1970. By default, now."`
	Makedirs bool        `arg:"makedirs=False" doc:"Create missing folders."`
	_        call.Strays `arg:"**kwargs"`
}

func touch(c *state.Context, a *touchArgs) (state.Result, error) {
	path, err := absolute(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	info, err := files.Stat(c.Host, path)
	if err != nil {
		return state.Result{}, err
	}
	dryComment, done := "File "+path+" is set to be created", state.Done("Created empty file %s", path).With(changed("new", path))
	if info != nil {
		dryComment, done = "Times set to be updated on file "+path, state.Done("Updated times on file %s", path).With(changed("touched", path))
	}
	if info.Is(files.Folder) {
		done.Comment = "Updated times on directory " + path
	}
	folder, lacksFolder := foldersFor(c, path)
	return c.Change(state.Change{
		Comment: dryComment,
		Changes: done.Changes,
		Expect: func(f *system.Forecast) {
			if info == nil {
				files.ExpectFile(f, path, files.Content{}, files.Attrs{})
			}
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if lacksFolder && !a.Makedirs {
				return state.Fail("Directory not present to touch file %s", path), nil
			}
			if err := files.MakeDirs(w, folder, files.Attrs{}); err != nil {
				return done, err
			}
			return done, files.Touch(w, path, a.Atime, a.Mtime)
		},
	})
}
