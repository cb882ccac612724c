package git

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func remoteFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("git.clone", "Clones a repository.", clone),
		call.Declare("git.fetch", "Fetches, and names the branches and tags that are new or have moved.", fetch),
		call.Declare("git.pull", "Runs `git pull`.", func(c *minion.Context, a *pullArgs) (value.Value, error) {
			return asText(a.git(c, "pull").login(&a.loginArgs, "").run())
		}),
		call.Declare("git.push", "Runs `git push`.", func(c *minion.Context, a *pushArgs) (value.Value, error) {
			return asText(a.git(c, "push").on(a.Remote, a.Ref).login(&a.loginArgs, "").run())
		}),
		call.Declare("git.submodule", "Runs `git submodule`.", func(c *minion.Context, a *submoduleArgs) (value.Value, error) {
			return asText(a.git(c, "submodule", a.Command).login(&a.loginArgs, "").run())
		}),
		call.Declare("git.ls_remote", "Gives the ID of each reference of a remote.", func(c *minion.Context, a *listArgs) (value.Value, error) {
			return asRefs(a.in(c, a.Dir, "ls-remote").on(a.Remote, a.Ref).login(&a.loginArgs, a.Remote).ask())
		}),
		call.Declare("git.remote_refs", "Gives the ID of each reference at an address.", remoteRefs),
		call.Declare("git.remotes", "Gives the addresses of each remote.", func(c *minion.Context, a *remotesArgs) (value.Value, error) {
			return a.remotes(c)
		}),
		call.Declare("git.remote_get", "Gives the addresses of a remote.", remoteGet),
		call.Declare("git.remote_set", "Adds a remote, or changes its addresses.", remoteSet),
	}
}

type (
	cloneArgs struct {
		dirArgs
		loginArgs
		URL  string     `arg:"url" doc:"The repository."`
		Name string     `arg:"name=None" doc:"The folder to make in cwd. Unless set, cwd itself is the checkout."`
		_    call.Order `arg:"cwd url name opts git_opts user password identity https_user https_pass ignore_retcode saltenv"`
	}
	pullArgs struct {
		dirArgs
		loginArgs
		_ call.Order `arg:"cwd opts git_opts user password identity ignore_retcode saltenv"`
	}
	fetchArgs struct {
		dirArgs
		loginArgs
		Remote   string          `arg:"remote=None" doc:"The remote."`
		Force    bool            `arg:"force=False" doc:"Fetch a history that was rewritten."`
		Refspecs shell.CommaList `arg:"refspecs=None" doc:"What to fetch."`
		_        call.Order      `arg:"cwd remote force refspecs opts git_opts user password identity ignore_retcode saltenv"`
	}
	pushArgs struct {
		dirArgs
		loginArgs
		Remote string     `arg:"remote=None" doc:"The remote."`
		Ref    string     `arg:"ref=None" doc:"What to push."`
		_      call.Order `arg:"cwd remote ref opts git_opts user password identity ignore_retcode saltenv"`
	}
	submoduleArgs struct {
		dirArgs
		loginArgs
		Command string     `arg:"command" doc:"Such as add, update or sync."`
		_       call.Order `arg:"cwd command opts git_opts user password identity ignore_retcode saltenv"`
	}
	listArgs struct {
		runArgs
		loginArgs
		Dir    string     `arg:"cwd=None" doc:"The checkout, if the remote is a name."`
		Remote string     `arg:"remote='origin'" doc:"The name or address of the remote."`
		Ref    string     `arg:"ref=None" doc:"A pattern for the references."`
		_      call.Order `arg:"cwd remote ref opts git_opts user password identity https_user https_pass ignore_retcode"`
	}
	refsArgs struct {
		runArgs
		loginArgs
		URL    string     `arg:"url" doc:"The repository."`
		Heads  bool       `arg:"heads=False" doc:"Only branches."`
		Tags   bool       `arg:"tags=False" doc:"Only tags."`
		Filter string     `arg:"filter=None" doc:"A pattern for the references."`
		_      call.Order `arg:"url heads tags user password identity https_user https_pass ignore_retcode"`
	}
	remotesArgs struct {
		dirArgs
		Redact bool       `arg:"redact_auth=True" doc:"Hide the credentials in an address."`
		_      call.Order `arg:"cwd user password redact_auth ignore_retcode"`
	}
	remoteGetArgs struct {
		remotesArgs
		Remote string     `arg:"remote='origin'" doc:"The remote."`
		_      call.Order `arg:"cwd remote user password redact_auth ignore_retcode"`
	}
	remoteSetArgs struct {
		dirArgs
		HTTPSUser     string     `arg:"https_user=None" doc:"A user to store in the address."`
		HTTPSPassword string     `arg:"https_pass=None" doc:"A password to store in the address."`
		PushUser      string     `arg:"push_https_user=None" doc:"A user to store in push_url."`
		PushPassword  string     `arg:"push_https_pass=None" doc:"A password to store in push_url."`
		URL           string     `arg:"url" doc:"Its address."`
		Remote        string     `arg:"remote='origin'" doc:"The remote."`
		PushURL       string     `arg:"push_url=None" doc:"Its address for a push."`
		_             call.Order `arg:"cwd url remote user password https_user https_pass push_url push_https_user push_https_pass ignore_retcode"`
	}
)

func clone(c *minion.Context, a *cloneArgs) (value.Value, error) {
	if a.Name == "" {
		a.Dir, a.Name = "", a.Dir
	}
	if err := a.At(filepath.Join(a.Dir, a.Name)).RefusePlanted(c.Host); err != nil {
		return nil, err
	}
	return asTrue(a.git(c, "clone").on(a.URL, a.Name).login(&a.loginArgs, a.URL).run())
}

// fetch compares the references before and after, since git words its own report for people.
func fetch(c *minion.Context, a *fetchArgs) (value.Value, error) {
	repo := a.At(a.Dir)
	before, err := repo.OwnRefs(c.Host)
	if err != nil {
		return nil, err
	}
	if _, err := a.git(c, "fetch").with(a.Force, "--force").on(a.Remote).on(a.Refspecs...).login(&a.loginArgs, a.Remote).run(); err != nil {
		return nil, err
	}
	after, err := repo.OwnRefs(c.Host)
	report := value.NewDict()
	for _, ref := range slices.Sorted(maps.Keys(after.IDs)) {
		kind, name := "tags", strings.TrimPrefix(ref, "refs/tags/")
		if tracking, isBranch := strings.CutPrefix(ref, "refs/remotes/"); isBranch {
			_, name, _ = strings.Cut(tracking, "/")
			kind = "branches"
		}
		switch old, now := before.IDs[ref], after.IDs[ref]; {
		case old == now || name == ref || name == "HEAD" || strings.HasSuffix(ref, "^{}"):
		case old == "" || kind == "tags":
			key := map[bool]string{true: "new ", false: "updated "}[old == ""] + kind
			report.Set(key, value.NewList(append(value.Items(report.Get(key)), value.String(name))...))
		default:
			moved := value.NewDict().Set("old", value.String(git.Short(old))).Set("new", value.String(git.Short(now)))
			report.Set("updated branches", report.Dict("updated branches").Clone().Set(name, moved))
		}
	}
	return report, err
}

func asRefs(said string, err error) (value.Value, error) {
	refs := value.NewDict()
	for _, line := range program.Lines(said) {
		id, name, _ := strings.Cut(line, "\t")
		refs.Set(name, value.String(id))
	}
	return refs, err
}

func remoteRefs(c *minion.Context, a *refsArgs) (value.Value, error) {
	return asRefs(a.in(c, "", "ls-remote").with(a.Heads, "--heads").with(a.Tags, "--tags").on(a.URL, a.Filter).login(&a.loginArgs, a.URL).ask())
}

func (a *remotesArgs) remotes(c *minion.Context) (*value.Dict, error) {
	said, err := a.git(c, "remote", "--verbose").ask()
	all := value.NewDict()
	for _, line := range program.Lines(said) { // NAME<tab>ADDRESS (fetch)
		name, rest, _ := strings.Cut(line, "\t")
		for _, use := range []string{"fetch", "push"} {
			if address, _, ok := strings.Cut(rest, " ("+use+")"); ok {
				if a.Redact {
					address = git.Redact(address)
				}
				all.Set(name, all.Dict(name).Clone().Set(use, value.String(address)))
			}
		}
	}
	return all, err
}

func remoteGet(c *minion.Context, a *remoteGetArgs) (value.Value, error) {
	all, err := a.remotes(c)
	if err == nil && !all.Has(a.Remote) {
		err = system.Missing("%s has no remote '%s'", a.Dir, a.Remote)
	}
	return all.Get(a.Remote), err
}

func addLogin(address *string, user, password string) error {
	if *address == "" || user+password == "" {
		return nil
	}
	remote, err := url.Parse(*address)
	if err != nil || remote.Scheme != "https" {
		return call.BadArgument("https_user", "https_user needs an https remote")
	}
	if remote.User = url.User(user); password != "" {
		remote.User = url.UserPassword(user, password)
	}
	*address = remote.String()
	return nil
}

func remoteSet(c *minion.Context, a *remoteSetArgs) (value.Value, error) {
	if err := cmp.Or(addLogin(&a.URL, a.HTTPSUser, a.HTTPSPassword), addLogin(&a.PushURL, a.PushUser, a.PushPassword)); err != nil {
		return nil, err
	}
	old, err := a.At(a.Dir).RemoteURL(c.Host, a.Remote)
	if err == nil {
		_, err = a.git(c, "remote").with(old == "", "add").with(old != "", "set-url").on(a.Remote, a.URL).run()
	}
	if err == nil && a.PushURL != "" {
		_, err = a.git(c, "remote", "set-url", "--push").on(a.Remote, a.PushURL).run()
	}
	if err != nil {
		return nil, err
	}
	return remoteGet(c, &remoteGetArgs{remotesArgs: remotesArgs{dirArgs: a.dirArgs, Redact: true}, Remote: a.Remote})
}
