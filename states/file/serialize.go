package file

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render/serializer"
	"pinch/render/yaml"
)

// optionList is a dict, or a list of dicts that have one entry.
type optionList struct{ *value.Dict }

func (o *optionList) Unpack(v value.Value) (err error) {
	if o.Dict, _ = v.(*value.Dict); o.Dict == nil && !value.IsNone(v) {
		o.Dict, err = nested.FromDictList(v)
	}
	return err
}

type serializeArgs struct {
	Name          string      `arg:"name" doc:"The file."`
	Dataset       value.Value `arg:"dataset=None" doc:"The data."`
	DatasetPillar string      `arg:"dataset_pillar=None" doc:"The pillar key that holds the data."`
	Serializer    string      `arg:"serializer=None" doc:"The format: yaml, which is the default, json, toml, configparser and others."`
	Formatter     string      `arg:"formatter=None" doc:"Another name for serializer."`
	DumpOptions   optionList  `arg:"serializer_opts=None" doc:"Options for writing the format, such as indent."`
	LoadOptions   optionList  `arg:"deserializer_opts=None" doc:"Options for reading the format."`
	Merge         bool        `arg:"merge_if_exists=False" doc:"Merge the data over what the file holds."`
	ownerArgs
	Mode     *files.Mode `arg:"mode=None" doc:"The permissions."`
	Makedirs bool        `arg:"makedirs=False" doc:"Create missing folders."`
	Create   bool        `arg:"create=True" doc:"If False, a missing file stays missing."`
	encodingArgs
	writeArgs
	checkArgs
	_ call.Ignored `arg:"env=None"`
	_ call.Strays  `arg:"**kwargs"`
}

func serialize(c *state.Context, a *serializeArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return result, err
	}
	if !a.Create && !files.IsFile(c.Host, a.Name) {
		return state.Done("File %s is not present and is not set for creation", a.Name), nil
	}
	if a.Serializer != "" && a.Formatter != "" {
		return state.Fail("Only one of serializer and formatter are allowed"), nil
	}
	a.Serializer = strings.ToLower(cmp.Or(a.Serializer, a.Formatter, "yaml"))
	data, err := a.data(c)
	if err != nil {
		return result, err
	}
	existing, merged, err := a.merge(c, data)
	switch {
	case err != nil:
		return result, err
	case existing != nil && value.Equal(existing, merged):
		return state.Done("The file %s is in the correct state", a.Name), nil
	case existing != nil:
		data = merged
	}
	if result, err = a.write(c, data); existing != nil && a.ShowChanges && result.Changes.Has("diff") {
		result.Changes.Set("diff", dictChanges(existing, merged))
	}
	return result, err
}

func (a *serializeArgs) data(c *state.Context) (value.Value, error) {
	switch {
	case a.DatasetPillar == "" && value.IsNone(a.Dataset):
		return nil, call.BadArgument("dataset", "Neither 'dataset' nor 'dataset_pillar' was defined")
	case a.DatasetPillar == "":
		return a.Dataset, nil
	case value.Truth(a.Dataset):
		return nil, call.BadArgument("dataset", "Only one of 'dataset' and 'dataset_pillar' is permitted")
	}
	pillar, err := c.Pillar()
	if err != nil {
		return nil, err
	}
	data := nested.Get(pillar, a.DatasetPillar, nested.Delimiter)
	if value.IsNone(data) {
		return nil, call.BadArgument("dataset_pillar", "Pillar %s does not exist", a.DatasetPillar)
	}
	return data, nil
}

// merge returns nils if there is nothing to merge with.
func (a *serializeArgs) merge(c *state.Context, data value.Value) (existing, merged *value.Dict, err error) {
	if !a.Merge {
		return nil, nil, nil
	}
	text, _, err := files.ReadForEdit(c.Host, a.Name)
	if err == nil && a.Encoding != "" && !textedit.IsUTF8(text) { // Salt reads UTF-8 whatever it is to write.
		text, _, err = textedit.DecodeFile(a.Name, text, a.Encoding)
	}
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, nil, err
	}
	source, err := diag.Decode(a.Name, []byte(text))
	if err != nil {
		return nil, nil, err
	}
	loaded, err := a.load(c, source)
	if err != nil || value.IsNone(loaded) {
		return nil, nil, err
	}
	existing, _ = loaded.(*value.Dict)
	update, _ := data.(*value.Dict)
	if existing == nil || update == nil {
		return nil, nil, fmt.Errorf("cannot merge into %s: both its data and the dataset must be dictionaries", a.Name)
	}
	return existing, nested.Update(existing.DeepCopy(), update, false), nil
}

func (a *serializeArgs) load(c *state.Context, source *diag.Source) (value.Value, error) {
	if a.Serializer == "yaml" && a.LoadOptions.Len() == 0 {
		return yaml.LoadToRewrite(c.Host.Limits, source)
	}
	return serializer.Load(c.Host.Limits, a.Serializer, source, a.LoadOptions.Dict)
}

func (a *serializeArgs) write(c *state.Context, data value.Value) (state.Result, error) {
	options := value.NewDict()
	switch a.Serializer {
	case "yaml":
		options.Set("default_flow_style", value.False).Set("allow_unicode", value.Bool(a.Encoding != ""))
	case "json":
		options.Set("indent", value.Int(2)).Set("separators", value.StringList(",", ": ")).Set("sort_keys", value.True)
	}
	text, err := serializer.Dump(a.Serializer, data, options.Update(a.DumpOptions.Dict))
	if err != nil {
		return state.Result{}, err
	}
	g := &goal{path: a.Name, makedirs: a.Makedirs, writeArgs: a.writeArgs, checkArgs: a.checkArgs}
	g.dryComment = "Dataset will be serialized and stored into " + a.Name
	if g.owner, err = a.resolve(c); err != nil {
		return state.Result{}, err
	}
	g.owner.Mode = a.Mode
	if g.content, err = a.encode(text + "\n"); err != nil {
		return state.Result{}, err
	}
	return put(c, g)
}

// dictChanges has the old and the new value of each key that a merge changed.
func dictChanges(before, after *value.Dict) *value.Dict {
	changes := value.NewDict()
	for key, is := range after.All() {
		was := before.Lookup(key)
		wasDict, _ := was.(*value.Dict)
		switch isDict, _ := is.(*value.Dict); {
		case was == nil:
			changes.Put(key, state.OldNew(value.String("<_null_>"), is))
		case value.Equal(was, is):
		case wasDict != nil && isDict != nil:
			changes.Put(key, dictChanges(wasDict, isDict))
		default:
			changes.Put(key, state.OldNew(was, is))
		}
	}
	return changes
}
