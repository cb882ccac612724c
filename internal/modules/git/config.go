package git

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/value"
)

func configFunctions() []*minion.Function {
	matching := call.Declare("git.config_get_regexp", "Gives the values of each key that matches a regular expression.", configMatching)
	return []*minion.Function{
		call.Declare("git.config_get", "Gives the value of a key, or None.", configGet),
		matching, matching.Alias("git.config_get_regex"),
		call.Declare("git.config_set", "Sets a key, and gives its values.", configSet),
		call.Declare("git.config_unset", "Removes a key.", configUnset),
	}
}

type (
	keyArgs struct {
		git.As
		_      call.Ignored `arg:"ignore_retcode=False"`
		Key    string       `arg:"key" doc:"The key."`
		Dir    string       `arg:"cwd=None" doc:"The repository."`
		Global bool         `arg:"global=False" doc:"Use the user's configuration, in place of a repository's."`
	}
	getArgs struct {
		keyArgs
		All bool       `arg:"all=False" doc:"Give a list of all its values."`
		_   call.Order `arg:"key cwd user password ignore_retcode"`
	}
	matchArgs struct {
		keyArgs
		Pattern string     `arg:"value_regex=None" doc:"Only the values that match this."`
		_       call.Order `arg:"key value_regex cwd user password ignore_retcode"`
	}
	unsetArgs struct {
		matchArgs
		All bool       `arg:"all=False" doc:"Even if it has several such values."`
		_   call.Order `arg:"key value_regex cwd user password ignore_retcode"`
	}
	setArgs struct {
		keyArgs
		Value    *string         `arg:"value=None" doc:"Its value."`
		Multivar shell.CommaList `arg:"multivar=None" doc:"Its values: a list, or a text with commas."`
		Add      bool            `arg:"add=False" doc:"Keep the values that it has."`
		_        call.Order      `arg:"key value multivar cwd user password ignore_retcode"`
	}
)

func configGet(c *minion.Context, a *getArgs) (value.Value, error) {
	repo, err := a.Configuration(a.Dir, a.Global)
	if err != nil {
		return nil, err
	}
	switch values, err := repo.Values(c.Host, a.Key); {
	case len(values) == 0:
		return value.None, err
	case a.All:
		return value.StringList(values...), err
	default:
		return value.String(values[len(values)-1]), err
	}
}

func configMatching(c *minion.Context, a *matchArgs) (value.Value, error) {
	repo, err := a.Configuration(a.Dir, a.Global)
	if err != nil {
		return nil, err
	}
	keys, values, err := repo.Config(c.Host, a.Key, a.Pattern)
	all := value.NewDict()
	for _, key := range keys {
		all.Set(key, value.StringList(values[key]...))
	}
	return all, err
}

func configSet(c *minion.Context, a *setArgs) (value.Value, error) {
	repo, err := a.Configuration(a.Dir, a.Global)
	if err != nil {
		return nil, err
	}
	if (a.Value == nil) == (len(a.Multivar) == 0) {
		return nil, call.BadArgument("value", "give either 'value' or 'multivar'")
	}
	if a.Value != nil {
		a.Multivar = shell.CommaList{*a.Value}
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		if err := repo.SetValues(w, a.Key, a.Multivar, a.Add); err != nil {
			return nil, err
		}
		values, err := repo.Values(w.Host(), a.Key)
		return value.StringList(values...), err
	})
}

func configUnset(c *minion.Context, a *unsetArgs) (value.Value, error) {
	repo, err := a.Configuration(a.Dir, a.Global)
	if err != nil {
		return nil, err
	}
	return c.Answer(func(w system.Writer) error { return repo.Unset(w, a.Key, a.Pattern, a.All) }, value.True)
}
