package postgres

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/postgres"
)

// Database returns the postgres_database states.
func Database() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_database.present", "Creates a database, or sets its owner and tablespace.", databasePresent),
		state.Declare("postgres_database.absent", "Drops a database.", func(c *state.Context, a *nameArgs) (state.Result, error) {
			server := a.server(c)
			return remove(c, "Database", a.Name, server.Databases, server.Drop("DATABASE", a.Name))
		}),
	}
}

type databaseArgs struct {
	nameArgs
	postgres.NewDatabase
	OwnerRecurse bool `arg:"owner_recurse=False" doc:"A new owner also gets what is in the database."`
}

func differs(want, have string) bool { return want != "" && want != have }

func databasePresent(c *state.Context, a *databaseArgs) (state.Result, error) {
	server := a.server(c)
	all, err := server.Databases(c.Host)
	have := all.Dict(postgres.Stored(a.Name))
	spelling := strings.NewReplacer("-", "", "_", "") // The server takes utf-8 for UTF8.
	switch {
	case err != nil:
		return state.Result{}, err
	case have == nil:
		return c.Act(server.CreateDatabase(a.Name, a.NewDatabase), state.Done("Database %s is set to be created", a.Name),
			state.Done("The database %s has been created", a.Name).Noting(a.Name, "Present"))
	case differs(spelling.Replace(strings.ToUpper(a.Encoding)), spelling.Replace(have.Text("Encoding"))),
		differs(a.Collate, have.Text("Collate")), differs(a.Ctype, have.Text("Ctype")):
		return state.Fail("Database %s has wrong parameters which couldn't be changed on fly.", a.Name), nil
	case differs(postgres.Stored(a.Owner), have.Text("Owner")), differs(postgres.Stored(a.Tablespace), have.Text("Tablespace")):
		return c.Act(server.AlterDatabase(a.Name, a.NewDatabase, a.OwnerRecurse), state.Done("Database %s exists, but parameters need to be changed", a.Name),
			state.Done("Parameters for database %s have been changed", a.Name).Noting(a.Name, "Parameters changed"))
	}
	return state.Done("Database %s is already present", a.Name), nil
}
