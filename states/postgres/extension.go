package postgres

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/postgres"
)

// Extension returns the postgres_extension states.
func Extension() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_extension.present", "Installs, moves or updates an extension in a database.", extensionPresent),
		state.Declare("postgres_extension.absent", "Drops an extension.", func(c *state.Context, a *dropExtensionArgs) (state.Result, error) {
			server := a.server(c)
			return remove(c, "Extension", a.Name, server.Extensions, server.DropExtension(a.Name, a.Dependents))
		}),
	}
}

// Language returns the postgres_language states.
func Language() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_language.present", "Installs a procedural language in a database.", languagePresent),
		state.Declare("postgres_language.absent", "Drops a procedural language.", languageAbsent),
	}
}

type (
	extensionArgs struct {
		nameArgs
		postgres.Extension
	}
	dropExtensionArgs struct {
		nameArgs
		postgres.Dependents
	}
)

func extensionPresent(c *state.Context, a *extensionArgs) (state.Result, error) {
	action, installed, err := a.server(c).EnsureExtension(c.Host, a.Name, a.Extension)
	if err != nil || action == nil {
		return state.Done("Extension %s is already present", a.Name), err
	}
	verb := "Installed"
	if installed {
		verb = "Upgraded"
	}
	return c.Act(action, state.Done("Extension %s is set to be %s", a.Name, strings.ToLower(verb)),
		state.Done("The extension %s has been %s", a.Name, strings.ToLower(verb)).Noting(a.Name, verb))
}

func languagePresent(c *state.Context, a *nameArgs) (state.Result, error) {
	server := a.server(c)
	if all, err := server.Languages(c.Host); err != nil || all.Has(a.Name) {
		return state.Done("Language %s is already installed", a.Name), err
	}
	return c.Act(server.CreateExtension(a.Name, postgres.Extension{}), state.Done("Language %s is set to be installed", a.Name),
		state.Done("Language %s has been installed", a.Name).Noting(a.Name, "Present"))
}

func languageAbsent(c *state.Context, a *nameArgs) (state.Result, error) {
	server := a.server(c)
	return remove(c, "Language", a.Name, server.Languages, server.Drop("EXTENSION", a.Name))
}
