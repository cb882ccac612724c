package file

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

type labelArgs struct {
	Attrs   *string     `arg:"attrs=None" doc:"The attributes that the file has, in the letters of chattr, such as 'i'."`
	SELinux *value.Dict `arg:"selinux=None" doc:"Parts of the SELinux context: seuser, serole, setype and serange."`
}

// label gives a file its context and attributes, and adds that to the result so far.
func (a *labelArgs) label(c *state.Context, path string, result state.Result) (state.Result, error) {
	if a.Attrs == nil && a.SELinux == nil || result.Changes.Has("newfile") {
		return result, nil
	}
	for _, step := range []func(*state.Context, string) (state.Result, error){a.setContext, a.setFlags} {
		outcome, err := step(c, path)
		if err != nil {
			return state.Failure(c.Host, err).With(result.Changes), nil
		}
		if outcome.Changed() {
			result.Status, result.Comment = outcome.Status, outcome.Comment
			result.Changes = result.Changes.Clone().Update(outcome.Changes)
		}
	}
	return result, nil
}

func (a *labelArgs) setFlags(c *state.Context, path string) (state.Result, error) {
	flags, err := files.PlanFlags(c.Host, path, a.Attrs)
	if flags == nil {
		return state.Result{}, err
	}
	return c.Change(state.Change{
		Comment: (&goal{path: path}).pendingComment(),
		Changes: changed("attrs", *a.Attrs),
		Expect:  state.NothingNew,
		Apply: func(w system.Writer) (state.Result, error) {
			changes := value.NewDict().Set("attrs", state.OldNew(value.String(flags.Old), value.String(flags.New)))
			return state.Done("File %s updated", path).With(changes), flags.Apply(w)
		},
	})
}

func (a *labelArgs) setContext(c *state.Context, path string) (state.Result, error) {
	if a.SELinux.Len() == 0 {
		return state.Result{}, nil
	}
	parts, err := selinux.LabelOf(c.Host, path)
	if err != nil {
		return state.Result{}, err
	}
	var before, after []string
	for i, title := range []string{"User", "Role", "Type", "Range"} {
		if want := a.SELinux.Text("se" + strings.ToLower(title)); want != "" && want != parts[i] {
			before, after = append(before, title+": "+parts[i]), append(after, title+": "+want)
			parts[i] = want
		}
	}
	if after == nil {
		return state.Result{}, nil
	}
	changes := value.NewDict().Set("selinux", changed("Old", strings.Join(before, " ")).Set("New", value.String(strings.Join(after, " "))))
	return c.Change(state.Change{
		Comment: "File " + path + " selinux context to be updated",
		Changes: changes,
		Expect:  state.NothingNew,
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("File %s updated", path).With(changes), parts.Set(w, path, true)
		},
	})
}
