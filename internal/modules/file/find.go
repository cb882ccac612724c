package file

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/system/process"
	"pinch/internal/value"
	"pinch/internal/words"
)

type findArgs struct {
	pathArgs
	Words    []string `arg:"*args" doc:"'delete' stands for delete=f."`
	Name     string   `arg:"name=None" doc:"A glob for the name."`
	Iname    string   `arg:"iname=None" doc:"A glob for the name, in any case."`
	Regex    string   `arg:"regex=None" doc:"A regular expression for the start of the name."`
	Iregex   string   `arg:"iregex=None" doc:"The same, in any case."`
	Type     string   `arg:"type=None" doc:"Letters for the kinds: f, d, l, p, s, b and c."`
	Owner    string   `arg:"owner=None" doc:"Users, by name or ID."`
	Group    string   `arg:"group=None" doc:"Groups, by name or ID."`
	Size     string   `arg:"size=None" doc:"A size such as 10k, with + for at least and - for at most."`
	Mtime    string   `arg:"mtime=None" doc:"Modified at least this long ago, such as 1w2d3h; with -, at most."`
	Grep     string   `arg:"grep=None" doc:"A regular expression for the content."`
	Mindepth int      `arg:"mindepth=0" doc:"Skip the levels above this one."`
	Maxdepth *int     `arg:"maxdepth=None" doc:"Go down at most this many levels."`
	Print    string   `arg:"print=None" doc:"What to return of each: path, name, size, type, mode, mtime, user, group, md5."`
	Delete   string   `arg:"delete=None" doc:"Remove what is found, if it is of these kinds; a is all."`
	Test     bool     `arg:"test=False" doc:"With delete or exec, only list."`
	Exec     string   `arg:"exec=None" doc:"A command to run for each, with {} for the path. No shell reads it."`
}

type condition func(e files.Entry) (bool, error)

func kindLetter(kind files.Kind) string {
	return map[files.Kind]string{
		files.Regular: "f", files.Folder: "d", files.Link: "l", files.Pipe: "p", files.Socket: "s", files.BlockDevice: "b", files.CharDevice: "c",
	}[kind]
}

func listed(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func find(c *minion.Context, a *findArgs) (value.Value, error) {
	conditions, err := a.conditions(c)
	if err != nil {
		return nil, err
	}
	if slices.Contains(a.Words, "delete") {
		a.Delete = "f"
	}
	results := value.NewList()
	for _, root := range files.Glob(c.Host, a.path(c)) {
		for _, e := range a.candidates(c.Host, root) {
			found, err := a.examine(c, e, conditions)
			if err != nil {
				return nil, err
			}
			if found != nil {
				results.Append(found)
			}
		}
	}
	return results, value.Sort(results.Items)
}

func (a *findArgs) candidates(h *system.Host, root string) (entries []files.Entry) {
	if info, _ := files.Lstat(h, root); info != nil && a.Mindepth < 1 {
		entries = append(entries, files.Entry{Name: root[strings.LastIndexByte(root, '/')+1:], Path: root, Info: info})
	}
	var descend func(folder string, depth int)
	descend = func(folder string, depth int) {
		if depth > *cmp.Or(a.Maxdepth, &depth) {
			return
		}
		children, _ := files.ReadDir(h, folder) // What cannot be listed is passed over.
		for _, e := range children {
			if e.Path = strings.TrimSuffix(folder, "/") + "/" + e.Name; depth >= a.Mindepth {
				entries = append(entries, e)
			}
			if e.Kind == files.Folder {
				descend(e.Path, depth+1)
			}
		}
	}
	descend(root, 1)
	return entries
}

// examine returns nil for an entry that fails a condition.
func (a *findArgs) examine(c *minion.Context, e files.Entry, conditions []condition) (value.Value, error) {
	if e.Kind == files.Link {
		target, _ := files.Stat(c.Host, e.Path)
		e.Info = cmp.Or(target, e.Info)
	}
	for _, holds := range conditions {
		if ok, err := holds(e); !ok || err != nil {
			return nil, err
		}
	}
	switch {
	case a.Exec != "" && !a.Test:
		return a.execute(c, e.Path)
	case a.Delete == "":
		return a.describe(c, e)
	case !strings.ContainsAny(a.Delete, "a"+kindLetter(e.Kind)):
		return nil, nil
	case a.Test:
		return value.String(e.Path), nil
	}
	return c.Answer(func(w system.Writer) error { return files.RemoveAll(w, filepath.Clean(e.Path)) }, value.String(e.Path))
}

// execute splits the command first, so that a path stays one word.
func (a *findArgs) execute(c *minion.Context, path string) (value.Value, error) {
	argv, err := words.Split(a.Exec)
	if err != nil {
		return nil, call.BadArgument("exec", "%v", err)
	}
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "{}", path)
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		ran, err := process.Run(w, process.Command{Argv: argv})
		if err == nil && ran.Code != 0 {
			c.Log.Errorf("%s: %v", path, ran.Failure())
		}
		return value.String(strings.ReplaceAll(a.Exec, "{}", path) + ":\n" + ran.Stdout + "\n"), err
	})
}

func (a *findArgs) describe(c *minion.Context, e files.Entry) (value.Value, error) {
	fields := value.NewList()
	for _, field := range listed(cmp.Or(a.Print, "path")) {
		var v value.Value = value.String("")
		var err error
		switch field {
		case "path":
			v = value.String(e.Path)
		case "name":
			v = value.String(e.Name)
		case "size":
			v = value.Int(e.Size)
		case "type":
			v = value.String(kindLetter(e.Kind))
		case "mode":
			v = value.Int(e.Mode & 0o777)
		case "mtime":
			v = value.Int(e.Modified.Unix())
		case "user":
			v = owner.UserName(c.Host, e.UID)
		case "group":
			v = owner.GroupName(c.Host, e.GID)
		case "md5":
			if e.Kind == files.Regular {
				v, err = hash(c, e.Path, field)
			}
		default:
			err = call.BadArgument("print", "file.find cannot print '%s'", field)
		}
		if fields.Append(v); err != nil {
			return nil, err
		}
	}
	if fields.Len() == 1 {
		return fields.Items[0], nil
	}
	return fields, nil
}
