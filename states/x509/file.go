package x509

import (
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
	"pinch/states/file"
)

type fileArgs struct {
	Name     string       `arg:"name" doc:"The file."`
	User     value.Value  `arg:"user=None" doc:"Its owner."`
	Group    value.Value  `arg:"group=None" doc:"Its group."`
	Mode     value.Value  `arg:"mode=None" doc:"Its permissions. Those of a private key are 0400 by default."`
	Makedirs value.Value  `arg:"makedirs=None" doc:"Create missing folders."`
	DirMode  value.Value  `arg:"dir_mode=None" doc:"The mode of those folders."`
	Backup   value.Value  `arg:"backup=None" doc:"'minion' keeps a copy of the old file in the cache."`
	Encoding pki.Encoding `arg:"encoding='pem'" doc:"pem or der, and for a certificate also pkcs7_pem, pkcs7_der or pkcs12."`
	Create   bool         `arg:"create=True" doc:"Create a missing file."`
	Follow   bool         `arg:"follow_symlinks=True" doc:"With False, replace a link instead of the file that it leads to."`
	Attrs    value.Value  `arg:"attrs=None" doc:"Its attributes, as for chattr."`
	SELinux  value.Value  `arg:"selinux=None" doc:"Its label, as for file.managed."`
}

// write gives the file its owner and mode, and its content unless that is empty.
func (a *fileArgs) write(c *state.Context, content string) (state.Result, error) {
	arguments := value.NewDict().Set("name", value.String(a.Name)).Set("show_changes", value.False).Set("replace", value.Bool(content != "")).
		Set("user", a.User).Set("group", a.Group).Set("mode", a.Mode).Set("makedirs", a.Makedirs).Set("dir_mode", a.DirMode).Set("backup", a.Backup).
		Set("create", value.Bool(a.Create)).Set("attrs", a.Attrs).Set("selinux", a.SELinux).Set("follow_symlinks", value.Bool(a.Follow))
	if content != "" {
		encoded, err := a.Encoding.Convert(content)
		if err != nil {
			return state.Result{}, err
		}
		arguments.Set("contents", value.Bytes(encoded)).Set("contents_newline", value.Bool(a.Encoding.IsText()))
	}
	return file.Managed(c, arguments)
}

// keep makes the thing anew if there are reasons to. A dry run makes it too, in memory, for later states to read.
func (a *fileArgs) keep(c *state.Context, noun string, reasons *value.Dict, generate func() (string, error)) (state.Result, error) {
	if !a.Create && !files.Exists(c.Host, a.Name) {
		return a.write(c, "")
	}
	if text, reason := a.misfit(c.Host); reason != nil && !reasons.Has("created") && !reasons.Has("replaced") {
		if reasons.Len() == 0 {
			generate = func() (string, error) { return text, nil }
		}
		reasons.Update(reason)
	}
	if reasons.Len() == 0 {
		result, err := a.write(c, "")
		if result.Status == state.Succeeded {
			result.Comment = "The " + noun + " is in the correct state"
		}
		return result, err
	}
	verb := "created"
	if files.IsFile(c.Host, a.Name) && !reasons.Has("pkcs12_passphrase") {
		verb = "recreated"
	}
	content, err := generate()
	if err != nil {
		return state.Result{}, err
	}
	result, err := a.write(c, content)
	if tense, written := map[state.Status]string{state.Succeeded: "has", state.Pending: "would have"}[result.Status]; written {
		result.Comment, result.Changes = "The "+noun+" "+tense+" been "+verb, reasons
	}
	return result, err
}

// misfit gives the content of the file as PEM, and the reason to write that again: it is in another encoding, or behind a link.
func (a *fileArgs) misfit(h *system.Host) (text string, reason *value.Dict) {
	text, encoding, _ := pki.Read(h, a.Name) // With no text there is nothing to keep.
	switch {
	case pki.Blocks(text, "") == nil:
	case encoding != a.Encoding:
		reason = value.NewDict().Set("encoding", value.String(a.Encoding))
	case !a.Follow && files.IsLink(h, a.Name):
		reason = a.because("replaced")
	}
	return text, reason
}

// because gives the one reason "created" or "replaced".
func (a *fileArgs) because(reason string) *value.Dict {
	return value.NewDict().Set(reason, value.String(a.Name))
}
