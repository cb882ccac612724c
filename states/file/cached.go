package file

import (
	"cmp"
	"errors"
	"io/fs"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type notCachedArgs struct {
	Name    string      `arg:"name" doc:"A salt:// or http(s) URL."`
	Saltenv string      `arg:"saltenv=None" doc:"The environment, if not the state's."`
	_       call.Strays `arg:"**kwargs"`
}

type cachedArgs struct {
	notCachedArgs
	source.Args
}

func cached(c *state.Context, a *cachedArgs) (state.Result, error) {
	m, spec := source.InEnv(c.Context, a.Saltenv), a.Spec("")
	spec.URL = a.Name
	want, err := spec.Digest(m)
	if err != nil {
		return state.Result{}, err
	}
	algorithm := "sha256"
	if want != nil {
		algorithm, spec.Hash = want.Algorithm, want.Sum
	}
	if path, isLocal := source.LocalPath(a.Name); isLocal {
		if _, err := source.Get(m, spec); err != nil || want == nil {
			return state.Done("File %s is present on the minion", path), err
		}
		return state.Done("File %s is present on the minion and has hash %s", path, want.Sum), nil
	}
	path := source.CachePath(m, a.Name)
	before, err := hashOf(c.Host, path, algorithm)
	if err != nil {
		return state.Result{}, err
	}
	done := state.Done("File is cached to %s", path)
	if want != nil {
		if done = state.Done("File is already cached to %s with hash %s", path, want.Sum); before == value.String(want.Sum) {
			return done, nil
		}
	}
	if from, err := source.Fetch(m, cmp.Or(saltURL(a.Name), path)); err == nil && want == nil && (a.SkipVerify || saltURL(a.Name) != "") {
		if _, same, _ := files.Compare(c.Host, path, from.Content); same {
			return done, nil
		}
	}
	return c.Change(state.Change{
		Comment: "File will be cached: " + web.Redact(a.Name),
		Apply: func(w system.Writer) (state.Result, error) {
			from, err := source.Get(m, spec)
			if err == nil {
				_, err = from.Cache(m)
			}
			after, hashErr := hashOf(w.Host(), path, algorithm)
			if after != before {
				done.Changes = value.NewDict().Set("hash", state.OldNew(before, after))
			}
			if err == nil && want != nil && after != value.String(want.Sum) {
				return state.Fail("File is cached to %s, but the hash (%s) does not match the specified hash (%s)", path, value.Str(after), want.Sum).With(done.Changes), nil
			}
			return done, cmp.Or(err, hashErr)
		},
	})
}

// saltURL returns the address unless it is a download's.
func saltURL(address string) string {
	if web.IsURL(address) {
		return ""
	}
	return address
}

// hashOf returns None for a file that does not exist.
func hashOf(h *system.Host, path, algorithm string) (value.Value, error) {
	sum, err := files.ContentOf(h, path, &files.Info{}).Hash(algorithm)
	if errors.Is(err, fs.ErrNotExist) {
		return value.None, nil
	}
	return value.String(sum), err
}

func notCached(c *state.Context, a *notCachedArgs) (state.Result, error) {
	if path, isLocal := source.LocalPath(a.Name); isLocal {
		return state.Done("File %s is a local path, no action taken", path), nil
	}
	path := source.CachePath(source.InEnv(c.Context, a.Saltenv), a.Name)
	if !files.IsFile(c.Host, path) {
		return state.Done("%s is not cached", web.Redact(a.Name)), nil
	}
	changes := value.NewDict().Set("deleted", value.True)
	return c.Change(state.Change{
		Comment: path + " would be deleted",
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectGone(f, path) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("%s was deleted", path).With(changes), source.Forget(w, path)
		},
	})
}
