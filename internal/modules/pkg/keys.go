package pkg

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/repos"
	"pinch/internal/value"
)

func keyFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("pkg.get_repo_keys", "Describes apt's signing keys.", func(c *minion.Context, a *repos.Keys) (value.Value, error) { return a.List(c.Host) }),
		call.Declare("pkg.add_repo_key", "Gives apt a signing key.", addKey),
		call.Declare("pkg.del_repo_key", "Removes one of apt's signing keys, and gives its ID, or False if no file has it.", deleteKey),
	}
}

func fetcher(c *minion.Context, saltenv string) func(string) (string, error) {
	return func(url string) (string, error) { return source.Read(source.InEnv(c, saltenv), source.Spec{URL: url}) }
}

type addKeyArgs struct {
	URL     string   `arg:"path=None" doc:"Where to get the key."`
	Text    string   `arg:"text=None" doc:"The key itself."`
	Server  string   `arg:"keyserver=None" doc:"The server that has it."`
	IDs     []string `arg:"keyid=None" doc:"Its ID. Nothing is done if apt has that key."`
	Saltenv string   `arg:"saltenv='base'" doc:"The environment of a salt:// key."`
	repos.Keys
	File string `arg:"keyfile=None" doc:"The name of its file in keydir. By default that of path."`
}

func addKey(c *minion.Context, a *addKeyArgs) (value.Value, error) {
	spec := &repos.Spec{KeyURL: a.URL, KeyText: a.Text, KeyServer: a.Server, KeyIDs: a.IDs, Fetch: fetcher(c, a.Saltenv)}
	return c.Attempt(func(w system.Writer) error { return a.Add(w, spec, a.File) })
}

type deleteKeyArgs struct {
	Name string `arg:"name=None" doc:"The PPA, for keyid_ppa."`
	repos.Keys
	ID     string      `arg:"keyid=None" doc:"The key's ID."`
	PPAKey bool        `arg:"keyid_ppa=False" doc:"Ask Launchpad for the ID of the PPA's key."`
	_      call.Strays `arg:"**kwargs"`
}

func deleteKey(c *minion.Context, a *deleteKeyArgs) (value.Value, error) {
	if a.ID == "" && !a.PPAKey {
		return nil, call.BadArgument("keyid", "pkg.del_repo_key needs keyid, or keyid_ppa and a PPA")
	}
	ids, err := (&repos.Spec{Name: a.Name, KeyIDs: []string{a.ID}, PPAKey: a.PPAKey, Fetch: fetcher(c, "")}).DoomedKeys()
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		if found, err := a.Delete(w, ids[0]); err != nil || !found {
			return value.False, err
		}
		return value.String(ids[0]), nil
	})
}
