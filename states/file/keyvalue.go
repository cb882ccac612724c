package file

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type keyvalueArgs struct {
	Name      string      `arg:"name" doc:"The file."`
	Key       *string     `arg:"key=None" doc:"One key."`
	Value     value.Value `arg:"value=None" doc:"Its value."`
	KeyValues *value.Dict `arg:"key_values=None" doc:"Several keys with their values."`
	textedit.KeyValue
	ShowChanges     bool         `arg:"show_changes=True" doc:"Report the diff."`
	IgnoreIfMissing bool         `arg:"ignore_if_missing=False" doc:"Do nothing if the file does not exist."`
	CreateIfMissing bool         `arg:"create_if_missing=False" doc:"Create the file if it does not exist."`
	_               call.Ignored `arg:"search_only=False"`
	_               call.Strays  `arg:"**kwargs"`
}

func (a *keyvalueArgs) pairs() (*value.Dict, error) {
	switch single := a.Key != nil && !value.IsNone(a.Value); {
	case a.Separator == "":
		return nil, call.BadArgument("separator", "the separator must not be empty")
	case single && a.KeyValues != nil:
		return nil, call.BadArgument("key_values", "file.keyvalue can not combine key_values with key and value")
	case single:
		return value.NewDict().Set(*a.Key, a.Value), nil
	case a.KeyValues.Len() == 0:
		return nil, call.BadArgument("key_values", "file.keyvalue key and value not supplied and key_values is empty")
	}
	return a.KeyValues, nil
}

func keyvalue(c *state.Context, a *keyvalueArgs) (state.Result, error) {
	pairs, err := a.pairs()
	if err != nil {
		return state.Result{}, err
	}
	d, err := openDocument(c, a.Name)
	switch {
	case err != nil:
	case d.info != nil:
		err = d.editable()
	case a.CreateIfMissing:
		a.Append = true
	case a.IgnoreIfMissing:
		return state.Done("unable to open %s", d.path), nil
	default:
		err = system.Missing("unable to open %s", d.path)
	}
	if err != nil {
		return state.Result{}, err
	}
	edit := a.Apply(d.text, pairs)
	if edit.Text == d.text {
		return state.Result{}, nil
	}
	pending := state.Done("File %s is set to be changed (%d lines modified, %d deleted)", d.path, edit.Changed, edit.Deleted)
	done := state.Done("Changed %d, deleted %d lines", edit.Changed, edit.Deleted).With(changed("diff", hiddenDiff))
	if a.ShowChanges {
		done.Changes = changed("diff", strings.Join(edit.Diff, ""))
		pending.Comment += "\nPredicted diff:\n\r\t\t" + strings.Join(edit.Diff, "\r\t\t")
	}
	return d.save(c, edit.Text, "", pending.With(done.Changes), done)
}
