package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/git"
	"pinch/internal/value"
)

type (
	scopeArgs struct {
		Repo   string `arg:"repo=None" doc:"The repository."`
		Global bool   `arg:"global=False" doc:"Use the user's configuration, in place of a repository's."`
		git.As
	}
	setArgs struct {
		Name     string   `arg:"name" doc:"The key."`
		Value    *string  `arg:"value=None" doc:"Its value."`
		Multivar []string `arg:"multivar=None" doc:"Its values: a list, or a text with commas."`
		scopeArgs
	}
	unsetArgs struct {
		Name    string `arg:"name" doc:"A regular expression for the whole key."`
		Pattern string `arg:"value_regex=None" doc:"Only the values that match this."`
		All     bool   `arg:"all=False" doc:"Even if a key has several such values."`
		scopeArgs
	}
)

func (a scopeArgs) open() (git.Repo, error) {
	if a.Global {
		return a.At(""), nil
	}
	if a.Repo == "" {
		return git.Repo{}, errors.New("give either 'repo' or 'global'")
	}
	return a.At(a.Repo), nil
}

func (a *setArgs) wanted() (values []string, shown string, err error) {
	if (a.Value == nil) == (len(a.Multivar) == 0) {
		return nil, "", errors.New("give either 'value' or 'multivar'")
	}
	if a.Value != nil {
		return []string{*a.Value}, "'" + *a.Value + "'", nil
	}
	if values = a.Multivar; len(values) == 1 {
		values = strings.Split(values[0], ",")
	}
	return values, value.Str(value.StringList(values...)), nil
}

func configSet(c *state.Context, a *setArgs) (state.Result, error) {
	repo, err := a.open()
	wanted, shown, bad := a.wanted()
	if err = errors.Join(err, bad); err != nil {
		return state.Result{}, err
	}
	key := strings.Join(option(a.Global, "Global key "), "") + "'" + a.Name + "'"
	current, err := repo.Values(c.Host, a.Name)
	if err != nil || slices.Equal(current, wanted) {
		return state.Done("%s is already set to %s", key, shown), err
	}
	verb, change := "added as", state.OldNew(value.None, value.StringList(wanted...))
	if len(current) > 0 {
		verb = "set to"
		change.Set("old", value.StringList(current...))
	}
	return perform(c, repo, state.Done("%s would be %s %s", key, verb, shown).With(change), func(j *job) {
		j.run("config", repo.Scope(), "--replace-all", "--", a.Name, wanted[0])
		for _, more := range wanted[1:] {
			j.run("config", repo.Scope(), "--add", "--", a.Name, more)
		}
		j.did("%s was %s %s", key, verb, shown)
		j.changes.Set(a.Name, change)
	})
}

func configUnset(c *state.Context, a *unsetArgs) (state.Result, error) {
	repo, err := a.open()
	if err != nil {
		return state.Result{}, err
	}
	filter := option(a.Pattern != "", a.Pattern)
	keys, values, err := repo.Config(c.Host, append([]string{"^" + strings.TrimRight(strings.TrimLeft(a.Name, "^"), "$") + "$"}, filter...)...)
	if err != nil || len(keys) == 0 {
		return state.Done("No matching keys are set"), err
	}
	changes := value.NewDict()
	for _, key := range keys {
		if len(values[key]) > 1 && !a.All {
			return state.Result{}, fmt.Errorf("%s has several such values: set 'all' to remove them", key)
		}
		changes.Set(key, value.StringList(values[key]...))
	}
	return perform(c, repo, state.Done("%d key(s) would have value(s) unset", len(keys)).With(changes), func(j *job) {
		for _, key := range keys {
			j.run(append([]string{"config", repo.Scope(), "--unset-all", "--", key}, filter...)...)
		}
		j.did("Value(s) successfully unset")
		j.changes = changes
	})
}
