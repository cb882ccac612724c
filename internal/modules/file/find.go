package file

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type findArgs struct {
	pathArgs
	Words    []string         `arg:"*args" doc:"'delete' stands for delete=f."`
	Name     string           `arg:"name=None" doc:"A glob for the name."`
	Iname    string           `arg:"iname=None" doc:"A glob for the name, in any case."`
	Regex    string           `arg:"regex=None" doc:"A regular expression for the start of the name."`
	Iregex   string           `arg:"iregex=None" doc:"The same, in any case."`
	Type     string           `arg:"type=None" doc:"Letters for the kinds: f, d, l, p, s, b and c."`
	Owner    string           `arg:"owner=None" doc:"Users, by name or ID."`
	Group    string           `arg:"group=None" doc:"Groups, by name or ID."`
	Size     string           `arg:"size=None" doc:"A size such as 10k, with + for at least and - for at most."`
	Mtime    string           `arg:"mtime=None" doc:"Modified at least this long ago, such as 1w2d3h; with -, at most."`
	Grep     string           `arg:"grep=None" doc:"A regular expression for the content."`
	Mindepth int              `arg:"mindepth=0" doc:"Skip the levels above this one."`
	Maxdepth *int             `arg:"maxdepth=None" doc:"Go down at most this many levels."`
	Print    string           `arg:"print=None" doc:"What to return of each: path, name, size, type, mode, mtime, user, group, md5."`
	Delete   string           `arg:"delete=None" doc:"Remove what is found, if it is of these kinds; a is all."`
	Test     bool             `arg:"test=False" doc:"With delete, only list."`
	_        call.Unsupported `arg:"exec=None"`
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
	case a.Delete == "":
		return a.describe(c, e)
	case !strings.ContainsAny(a.Delete, "a"+kindLetter(e.Kind)):
		return nil, nil
	case a.Test:
		return value.String(e.Path), nil
	}
	return change(c, value.String(e.Path), func(w system.Writer) error { return files.RemoveAll(w, filepath.Clean(e.Path)) })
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

func (a *findArgs) conditions(c *minion.Context) (conditions []condition, err error) {
	add := func(argument string, holds condition) {
		if argument != "" {
			conditions = append(conditions, holds)
		}
	}
	simple := func(argument string, holds func(files.Entry) bool) {
		add(argument, func(e files.Entry) (bool, error) { return holds(e), nil })
	}
	among := func(list string, name value.Value, id int) bool {
		return slices.Contains(listed(list), value.Str(name)) || slices.Contains(listed(list), strconv.Itoa(id))
	}
	least, most, sizeErr := sizeRange(a.Size)
	moment, timeErr := momentAgo(strings.TrimLeft(a.Mtime, "+-"))
	simple(a.Name, func(e files.Entry) bool { return glob.Match(a.Name, e.Name) })
	simple(a.Iname, func(e files.Entry) bool { return glob.Match(strings.ToLower(a.Iname), strings.ToLower(e.Name)) })
	simple(a.Type, func(e files.Entry) bool { return strings.Contains(a.Type, kindLetter(e.Kind)) })
	simple(a.Owner, func(e files.Entry) bool { return among(a.Owner, owner.UserName(c.Host, e.UID), e.UID) })
	simple(a.Group, func(e files.Entry) bool { return among(a.Group, owner.GroupName(c.Host, e.GID), e.GID) })
	simple(a.Size, func(e files.Entry) bool { return least <= e.Size && e.Size <= most })
	simple(a.Mtime, func(e files.Entry) bool { return e.Modified.After(moment) == (a.Mtime[0] == '-') })
	add(a.Regex, func(e files.Entry) (bool, error) { return textedit.Search(`\A(?:`+a.Regex+")", 0, e.Name) })
	add(a.Iregex, func(e files.Entry) (bool, error) { return textedit.Search(`(?i)\A(?:`+a.Iregex+")", 0, e.Name) })
	add(a.Grep, func(e files.Entry) (bool, error) {
		if e.Kind != files.Regular {
			return false, nil
		}
		text, err := textOf(c, e.Path)
		if err != nil {
			return false, err
		}
		return textedit.Search(a.Grep, 0, text)
	})
	return conditions, cmp.Or(sizeErr, timeErr)
}

func sizeRange(text string) (least, most int64, err error) {
	if text == "" {
		return 0, 0, nil
	}
	digits, unit := strings.ToLower(strings.TrimLeft(text, "+-")), int64(1)
	if power := strings.Index("bkmgt", digits[max(len(digits)-1, 0):]); power >= 0 && digits != "" {
		digits, unit = digits[:len(digits)-1], 1<<(10*power)
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch size := int64(count * float64(unit)); {
	case err != nil:
		return 0, 0, call.BadArgument("size", "'%s' is not a size such as +10k", text)
	case text[0] == '-':
		return 0, size, nil
	case text[0] == '+':
		return size, math.MaxInt64, nil
	default:
		return size, size + unit - 1, nil
	}
}

func momentAgo(text string) (time.Time, error) {
	moment := time.Now()
	if text == "" {
		return moment, nil
	}
	const day = 24 * time.Hour
	units := map[string]time.Duration{"w": 7 * day, "d": day, "": day, "h": time.Hour, "m": time.Minute, "s": time.Second}
	rest := regexp.MustCompile(`(?i)\d+(\.\d*)?\s*[wdhms]?\s*`).ReplaceAllStringFunc(text, func(part string) string {
		part = strings.ToLower(strings.TrimSpace(part))
		digits := strings.TrimRight(part, "wdhms ")
		count, _ := strconv.ParseFloat(digits, 64) // The expression matched a number.
		moment = moment.Add(-time.Duration(count * float64(units[strings.TrimSpace(part[len(digits):])])))
		return ""
	})
	if rest != "" {
		return moment, fmt.Errorf("'%s' is not an interval such as 1w2d3h", text)
	}
	return moment, nil
}
