package file

import (
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/call"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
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

type mknodArgs struct {
	Name  string `arg:"name" doc:"The special file."`
	Type  string `arg:"ntype" doc:"c for a character device, b for a block device, p for a pipe."`
	Major int    `arg:"major=0" doc:"The device's major number."`
	Minor int    `arg:"minor=0" doc:"The device's minor number."`
	ownerArgs
	Mode *files.Mode `arg:"mode='0600'" doc:"The permissions."`
	_    call.Strays `arg:"**kwargs"`
}

func mknod(c *state.Context, a *mknodArgs) (state.Result, error) {
	kind, title, err := files.NodeKind(a.Type)
	if err != nil {
		return state.Result{}, call.BadArgument("ntype", "%v", err)
	}
	path, err := absolute(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	want, err := a.resolve(c)
	if err != nil {
		return state.Result{}, err
	}
	want.Mode = a.Mode
	device := unix.Mkdev(uint32(a.Major), uint32(a.Minor)) //nolint:gosec // The kernel checks them.
	switch info, err := files.Stat(c.Host, path); {
	case err != nil:
		return state.Result{}, err
	case info == nil:
	case info.Kind != kind:
		return state.Fail("File %s exists and is not a %s. Refusing to continue", path, strings.ToLower(title)), nil
	case kind != files.Pipe && info.Special != device:
		return state.Fail("%s %s exists and has a different major/minor %d/%d. Refusing to continue", title, path, unix.Major(info.Special), unix.Minor(info.Special)), nil
	case want.Unmet(info).IsZero():
		return state.Done("%s %s is in the correct state", title, path), nil
	default:
		return setAttrs(c, path, want, info, "")
	}
	folder, _ := foldersFor(c, path)
	return c.Change(state.Change{
		Comment: title + " " + path + " is set to be created",
		Expect: func(f *system.Forecast) {
			files.ExpectDirs(f, folder, want.Moded(nil).Attrs)
			files.ExpectNode(f, path, kind, want.Attrs)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := files.MakeDirs(w, folder, want.Moded(nil).Attrs); err != nil {
				return state.Result{}, err
			}
			return state.Result{Changes: changed("new", title+" "+path+" created.")}, files.MakeNode(w, path, kind, device, want.Attrs)
		},
	})
}

type decodeArgs struct {
	Name           string       `arg:"name" doc:"The file."`
	EncodedData    string       `arg:"encoded_data=None" doc:"The content, in base64."`
	ContentsPillar string       `arg:"contents_pillar=None" doc:"The pillar key that holds the content, in base64."`
	Checksum       string       `arg:"checksum='md5'" doc:"The hash by which changes are reported."`
	_              call.Ignored `arg:"encoding_type='base64'"`
	_              call.Strays  `arg:"**kwargs"`
}

func (a *decodeArgs) content(c *state.Context) (files.Content, error) {
	encoded := a.EncodedData
	if (encoded == "") == (a.ContentsPillar == "") {
		return files.Content{}, call.BadArgument("encoded_data", "give either 'encoded_data' or 'contents_pillar'")
	}
	if encoded == "" {
		pillar, err := c.Pillar()
		if err != nil {
			return files.Content{}, err
		}
		found := nested.Get(pillar, a.ContentsPillar, nested.Delimiter)
		if value.IsNone(found) || call.Unpack(&encoded, found) != nil {
			return files.Content{}, call.BadArgument("contents_pillar", "Pillar %s does not exist, or is no text", a.ContentsPillar)
		}
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if err != nil {
		err = fmt.Errorf("the content of %s is not base64: %w", a.Name, err)
	}
	return files.Text(string(data)), err
}

func decode(c *state.Context, a *decodeArgs) (state.Result, error) {
	content, err := a.content(c)
	if err != nil {
		return state.Result{}, err
	}
	info, same, err := files.Compare(c.Host, a.Name, content)
	if same || err != nil {
		return state.Done("File is in the correct state."), err
	}
	sum, err := content.Hash(a.Checksum)
	if err != nil {
		return state.Result{}, err
	}
	changes, predicted := state.OldNew(nil, value.String(sum)), value.NewDict()
	if info != nil {
		if sum, err = files.ContentOf(c.Host, a.Name, info).Hash(a.Checksum); err != nil {
			return state.Result{}, err
		}
		predicted = changes.Set("old", value.String(sum))
	}
	return c.Change(state.Change{
		Comment: "File is set to be updated.",
		Changes: predicted,
		Expect:  func(f *system.Forecast) { files.ExpectFile(f, a.Name, content, files.Attrs{}) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("File was updated.").With(changes), files.Write(w, a.Name, content, files.Attrs{})
		},
	})
}
