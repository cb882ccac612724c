package postgres

import (
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

// Tablespace returns the postgres_tablespace states.
func Tablespace() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_tablespace.present", "Creates a tablespace, or sets its owner and options.", tablespacePresent),
		state.Declare("postgres_tablespace.absent", "Drops an empty tablespace.", func(c *state.Context, a *nameArgs) (state.Result, error) {
			server := a.server(c)
			return remove(c, "Tablespace", a.Name, server.Tablespaces, server.Drop("TABLESPACE", a.Name))
		}),
	}
}

type tablespaceArgs struct {
	nameArgs
	Directory string      `arg:"directory" doc:"Its folder, which must exist."`
	Options   *value.Dict `arg:"options=None" doc:"Settings such as seq_page_cost."`
	Owner     string      `arg:"owner=None" doc:"The role that owns it."`
}

func tablespacePresent(c *state.Context, a *tablespaceArgs) (state.Result, error) {
	server := a.server(c)
	all, err := server.Tablespaces(c.Host)
	have := all.Dict(postgres.Stored(a.Name))
	switch {
	case err != nil:
		return state.Result{}, err
	case have == nil:
		return c.Act(server.CreateTablespace(a.Name, a.Directory, a.Owner, a.Options), state.Done("Tablespace %s is set to be created", a.Name),
			state.Done("The tablespace %s has been created", a.Name).Noting(a.Name, "Present"))
	case have.Text("Location") != filepath.Clean(a.Directory):
		return state.Fail("Tablespace %s is in %s, and cannot be moved without dropping it", a.Name, have.Text("Location")), nil
	}
	var change postgres.TablespaceChange
	var pending, done string
	changes, unmet := value.NewDict(), value.NewDict()
	if differs(postgres.Stored(a.Owner), have.Text("Owner")) {
		change.Owner, pending, done = a.Owner, "owner", "owner"
		changes.Set("owner", value.String(a.Owner))
	}
	for key, v := range a.Options.All() {
		if !slices.Contains(strings.Split(strings.Trim(have.Text("Opts"), "{}"), ","), value.Str(key)+"="+value.Str(v)) {
			unmet.Put(key, v)
		}
	}
	if unmet.Len() > 0 {
		change.Set, pending, done = unmet, "options", "opts"
		changes.Set("options", unmet)
	}
	if changes.Len() == 0 {
		return state.Done("Tablespace %s is already present", a.Name), nil
	}
	return c.Act(server.AlterTablespace(a.Name, change), state.Done("Tablespace %s %s to be altered", a.Name, pending),
		state.Done("Tablespace %s %s changed", a.Name, done).With(value.NewDict().Set(a.Name, changes)))
}
