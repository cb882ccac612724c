package git

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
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
		_ call.Order `arg:"name value multivar repo user password"`
	}
	unsetArgs struct {
		Name    string `arg:"name" doc:"A regular expression for the whole key."`
		Pattern string `arg:"value_regex=None" doc:"Only the values that match this."`
		All     bool   `arg:"all=False" doc:"Even if a key has several such values."`
		scopeArgs
		_ call.Order `arg:"name value_regex repo user password"`
	}
)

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
	repo, err := a.Configuration(a.Repo, a.Global)
	wanted, shown, bad := a.wanted()
	if err = errors.Join(err, bad); err != nil {
		return state.Result{}, err
	}
	key := strings.Join(program.When(a.Global, "Global key "), "") + "'" + a.Name + "'"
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
		j.err = repo.SetValues(j.w, a.Name, wanted, false)
		j.did("%s was %s %s", key, verb, shown)
		j.changes.Set(a.Name, change)
	})
}

func configUnset(c *state.Context, a *unsetArgs) (state.Result, error) {
	repo, err := a.Configuration(a.Repo, a.Global)
	if err != nil {
		return state.Result{}, err
	}
	keys, values, err := repo.Config(c.Host, "^"+strings.TrimRight(strings.TrimLeft(a.Name, "^"), "$")+"$", a.Pattern)
	if err != nil || len(keys) == 0 {
		return state.Done("No matching keys are set"), err
	}
	changes := value.NewDict()
	for _, key := range keys {
		if len(values[key]) > 1 && !a.All {
			return state.Result{}, system.InTheWay("%s has several such values: set 'all' to remove them", key)
		}
		changes.Set(key, value.StringList(values[key]...))
	}
	return perform(c, repo, state.Done("%d key(s) would have value(s) unset", len(keys)).With(changes), func(j *job) {
		for _, key := range keys {
			j.err = errors.Join(j.err, repo.Unset(j.w, key, a.Pattern, true))
		}
		j.did("Value(s) successfully unset")
		j.changes = changes
	})
}
