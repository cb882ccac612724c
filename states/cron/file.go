package cron

import (
	"cmp"
	"os"

	"pinch/internal/nested"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/cron"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type fileArgs struct {
	Name           string `arg:"name" doc:"The source."`
	SourceHash     string `arg:"source_hash=''" doc:"The hash of a download."`
	SourceHashName string `arg:"source_hash_name=None" doc:"The name to look for in a file of hashes."`
	userArgs
	Template string      `arg:"template=None" doc:"The engine that renders the source."`
	Context  *value.Dict `arg:"context=None" doc:"Variables for the template."`
	Replace  bool        `arg:"replace=True" doc:"Replace a crontab that the user has already."`
	Defaults *value.Dict `arg:"defaults=None" doc:"Variables that context overrides."`
	Backup   value.Value `arg:"backup=''" doc:"With minion or both, keep the old crontab in the cache, under file_backup."`
}

func (a *fileArgs) text(c *state.Context) (string, error) {
	vars := value.NewDict().Set("user", value.String(a.User)).Set("source", value.String(a.Name))
	vars = nested.Update(vars.Update(a.Defaults.DeepCopy()), a.Context, false)
	return source.ReadRendered(c.Context, source.Spec{URL: a.Name, Hash: a.SourceHash, HashName: a.SourceHashName, NeedHash: true}, a.Template, vars)
}

func file(c *state.Context, a *fileArgs) (state.Result, error) {
	tab, err := cron.Read(c.Host, a.User)
	if err != nil || !a.Replace && tab.Len() > 0 {
		return state.Done("User %s already has a crontab. No changes made", a.User), err
	}
	before := tab.String()
	text, err := a.text(c)
	if tab.SetText(text); err != nil || !tab.Changed() {
		return state.Done("Crontab for user %s is in the correct state", a.User), err
	}
	changes := value.NewDict().Set("diff", textedit.Report(cmp.Or(before, "\n"), tab.String(), true))
	if account, _ := accounts.UserByName(c.Host, a.User); account != nil && account.UID != os.Geteuid() { // Read has looked it up.
		changes.Set("user", value.String(a.User)).Set("group", owner.GroupName(c.Host, account.GID))
	}
	if mode := value.Str(a.Backup); mode == "minion" || mode == "both" {
		if _, err := c.Change(state.Change{Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
			return state.Result{}, files.WithTemp(w, "", ".crontab", files.Text(before), files.Attrs{}, func(path string) error { return source.Backup(c.Context, w, path) })
		}}); err != nil {
			return state.Result{}, err
		}
	}
	return c.Carry(tab, state.Done("Crontab for user %s is set to be updated", a.User).With(changes),
		state.Done("Crontab for user %s was updated", a.User).With(changes))
}
