package file

import (
	"fmt"
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

type pairArgs struct {
	From string `arg:"src" doc:"The file or folder."`
	To   string `arg:"dst" doc:"The new path."`
}

func (a *pairArgs) expand(c *minion.Context) (err error) {
	a.From, err = absolute(c, a.From)
	a.To = owner.ExpandHome(c.Host, a.To)
	return err
}

func rename(c *minion.Context, a *pairArgs) (value.Value, error) {
	if err := a.expand(c); err != nil {
		return nil, err
	}
	return c.Answer(func(w system.Writer) error { return files.Rename(w, a.From, a.To) }, value.True)
}

func move(c *minion.Context, a *struct {
	pairArgs
	AtOnce bool `arg:"disallow_copy_and_unlink=False" doc:"Only rename, and so fail for another file system."`
},
) (value.Value, error) {
	if err := a.expand(c); err != nil {
		return nil, err
	}
	if a.AtOnce {
		return c.Answer(func(w system.Writer) error { return files.RenameAtOnce(w, a.From, a.To) }, value.True)
	}
	result := value.NewDict().Set("result", value.True).Set("comment", value.String("'"+a.From+"' moved to '"+a.To+"'"))
	if files.IsDir(c.Host, a.To) {
		if a.To = filepath.Join(a.To, filepath.Base(a.From)); files.Exists(c.Host, a.To) {
			return nil, fmt.Errorf("%s exists", a.To)
		}
	}
	return c.Answer(func(w system.Writer) error { return files.Rename(w, a.From, a.To) }, result)
}

func copyPath(c *minion.Context, a *struct {
	pairArgs
	Recurse        bool `arg:"recurse=False" doc:"Copy a folder, merging it into dst."`
	RemoveExisting bool `arg:"remove_existing=False" doc:"With recurse, remove dst first."`
},
) (value.Value, error) {
	if err := a.expand(c); err != nil {
		return nil, err
	}
	info, err := existing(c, a.From)
	if err != nil {
		return nil, err
	}
	if !info.Is(files.Folder) {
		return c.Answer(func(w system.Writer) error {
			return files.Write(w, a.To, files.ContentOf(w.Host(), a.From, info), info.Attrs())
		}, value.True)

	}
	from, err := files.Resolve(c.Host, a.From)
	switch to := realPath(a.To); {
	case err != nil:
		return nil, err
	case !a.Recurse:
		return nil, call.BadArgument("recurse", "%s is a folder; recurse=True would copy it", a.From)
	case files.Within(from, to) || a.RemoveExisting && files.Within(to, from):
		return nil, fmt.Errorf("cannot copy %s to %s, as one holds the other", a.From, a.To)
	}
	return c.Answer(func(w system.Writer) error {
		if err := files.MakeDirs(w, filepath.Dir(filepath.Clean(a.To)), files.Attrs{}); err != nil {
			return err
		}
		copyFolder := files.CopyTree
		if a.RemoveExisting {
			copyFolder = files.CopyOver
		}
		return copyFolder(w, from, a.To, func(original *files.Info) files.Attrs {
			if original.SameFile(info) {
				return info.Attrs()
			}
			return files.Attrs{}.WithMode(original.Mode &^ 0o6000)
		})
	}, value.True)

}
