package file

import (
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render"
)

func sourceFunctions() []*minion.Function {
	backups := call.Declare("file.list_backups", "Lists the backups of a file, newest first.", listBackups)
	deleteBackup := backupChanger("file.delete_backup", "Removes a backup of a file.", "removed", func(_ *minion.Context, w system.Writer, _, backup string) error {
		return files.Remove(w, backup)
	})
	return []*minion.Function{
		call.Declare("file.source_list", "Returns the first source of a list that exists, and its hash.", sourceList),
		call.Declare("file.get_source_sum", "Returns the hash that a source_hash stands for.", getSourceSum),
		call.Declare("file.extract_hash", "Picks a file's line from a file of hashes, or gives None.", extractHash),
		call.Declare("file.get_diff", "Returns the diff of two files or sources.", getDiff),
		call.Declare("file.apply_template_on_contents", "Renders a text as a template.", applyTemplate),
		backups, backups.Alias("file.list_backup"),
		call.Declare("file.list_backups_dir", "Lists the backups of each file in a folder, whose path ends in a slash.", listFolderBackups),
		backupChanger("file.restore_backup", "Puts back a backup of a file, after making one more.", "restored", restore),
		deleteBackup,
		deleteBackup.Alias("file.remove_backup"),
	}
}

func sourceList(c *minion.Context, a *struct {
	Source  value.Value `arg:"source" doc:"A source, or a list of them."`
	Hash    string      `arg:"source_hash" doc:"The hash of those that have none of their own."`
	Saltenv string      `arg:"saltenv" doc:"The environment."`
},
) (value.Value, error) {
	spec, err := source.Choose(source.InEnv(c, a.Saltenv), a.Source, source.Spec{Hash: a.Hash})
	return value.Tuple{value.String(spec.URL), value.String(spec.Hash)}, err
}

func getSourceSum(c *minion.Context, a *struct {
	Target    string `arg:"file_name=''" doc:"The file that the source is for."`
	URL       string `arg:"source=''" doc:"The source."`
	Hash      string `arg:"source_hash" doc:"A sum, 'type=sum', or the path or URL of a file of hashes."`
	HashName  string `arg:"source_hash_name=None" doc:"The name to look for in a file of hashes."`
	Saltenv   string `arg:"saltenv=None" doc:"The environment."`
	VerifySSL bool   `arg:"verify_ssl=True" doc:"Check the server's certificate."`
	source.Signing
},
) (value.Value, error) {
	spec := source.Spec{URL: a.URL, Hash: a.Hash, HashName: a.HashName, Target: a.Target, Insecure: !a.VerifySSL, Signing: &a.Signing}
	digest, err := spec.Digest(source.InEnv(c, a.Saltenv))
	if digest == nil {
		return nil, err
	}
	return describeDigest(digest), nil
}

func describeDigest(digest *source.Digest) value.Value {
	if digest == nil {
		return value.None
	}
	return value.NewDict().Set("hsum", value.String(digest.Sum)).Set("hash_type", value.String(digest.Algorithm))
}

func extractHash(c *minion.Context, a *struct {
	Path     string       `arg:"hash_fn" doc:"The file of hashes."`
	_        call.Ignored `arg:"hash_type='sha256'"`
	Target   string       `arg:"file_name=''" doc:"The file that the source is for."`
	URL      string       `arg:"source=''" doc:"The source."`
	HashName string       `arg:"source_hash_name=None" doc:"The name to look for first."`
},
) (value.Value, error) {
	list, err := textOf(c, a.Path)
	return describeDigest(source.FindDigest(list, a.HashName, a.Target, a.URL)), err
}

func getDiff(c *minion.Context, a *struct {
	First            string       `arg:"file1" doc:"The old file."`
	Second           string       `arg:"file2" doc:"The new file."`
	Saltenv          string       `arg:"saltenv=None" doc:"The environment."`
	ShowNames        bool         `arg:"show_filenames=True" doc:"Put the names in the diff's head."`
	ShowChanges      bool         `arg:"show_changes=True" doc:"If False, only say that they differ."`
	_                call.Ignored `arg:"template=False"`
	FirstHash        string       `arg:"source_hash_file1=None" doc:"The hash of file1."`
	SecondHash       string       `arg:"source_hash_file2=None" doc:"The hash of file2."`
	IgnoreOrdering   bool         `arg:"ignore_ordering=False" doc:"Also tell whether more has changed than the order of lines."`
	IgnoreWhitespace bool         `arg:"ignore_whitespace=False" doc:"The same, for the space around lines too."`
	IgnoreComments   []string     `arg:"ignore_comment_characters=None" doc:"The same, for what follows these marks too."`
},
) (value.Value, error) {
	c = source.InEnv(c, a.Saltenv)
	before, err := source.Get(c, source.Spec{URL: a.First, Hash: a.FirstHash})
	if err != nil {
		return nil, err
	}
	after, err := source.Get(c, source.Spec{URL: a.Second, Hash: a.SecondHash})
	if err != nil {
		return nil, err
	}
	if !a.ShowNames {
		a.First, a.Second = "", ""
	}
	diff, err := source.Diff(before.Content, after.Content, a.First, a.Second)
	matters := diff != "" && !textedit.Cosmetic(diff, a.IgnoreComments, a.IgnoreWhitespace)
	if diff != "" && !a.ShowChanges {
		diff = "<show_changes=False>"
	}
	if a.IgnoreOrdering || a.IgnoreWhitespace || a.IgnoreComments != nil {
		return value.Tuple{value.Bool(matters), value.String(diff)}, err
	}
	return value.String(diff), err
}

func applyTemplate(c *minion.Context, a *struct {
	Contents string      `arg:"contents" doc:"The template."`
	Engine   string      `arg:"template" doc:"The engine, such as jinja."`
	Context  *value.Dict `arg:"context" doc:"Variables."`
	Defaults *value.Dict `arg:"defaults" doc:"Variables that context overrides."`
	Saltenv  string      `arg:"saltenv" doc:"The environment of imports."`
},
) (value.Value, error) {
	t := &render.Template{Source: &diag.Source{Name: "contents", Text: a.Contents}, Vars: a.Defaults.Clone().Update(a.Context)}
	text, err := source.InEnv(c, a.Saltenv).RenderText(a.Engine, t)
	return value.String(text), err
}
