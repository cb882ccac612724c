package postgres

import (
	"pinch/internal/state"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

// Schema returns the postgres_schema states.
func Schema() []*state.Function {
	return []*state.Function{
		state.Declare("postgres_schema.present", "Creates a schema.", schemaPresent),
		state.Declare("postgres_schema.absent", "Drops an empty schema.", schemaAbsent),
	}
}

type (
	schemaArgs struct {
		Database string `arg:"dbname" doc:"The database."`
		Name     string `arg:"name" doc:"The schema."`
		postgres.Login
	}
	newSchemaArgs struct {
		schemaArgs
		Owner string `arg:"owner=None" doc:"The role that owns a new schema."`
	}
)

func (a *schemaArgs) find(c *state.Context) (server postgres.Server, exists bool, err error) {
	server = serverArgs{a.Database, a.Login}.server(c)
	all, err := server.Schemas(c.Host)
	return server, all.Has(postgres.Stored(a.Name)), err
}

func (a *schemaArgs) report(result state.Result, err error) (state.Result, error) {
	result.Extra = value.NewDict().Set("dbname", value.String(a.Database))
	return result, err
}

func schemaPresent(c *state.Context, a *newSchemaArgs) (state.Result, error) {
	server, exists, err := a.find(c)
	if err != nil || exists {
		return a.report(state.Done("Schema %s already exists in database %s", a.Name, a.Database), err)
	}
	return a.report(c.Act(server.CreateSchema(a.Name, a.Owner), state.Done("Schema %s is set to be created in database %s.", a.Name, a.Database),
		state.Done("Schema %s has been created in database %s", a.Name, a.Database).Noting(a.Name, "Present")))
}

func schemaAbsent(c *state.Context, a *schemaArgs) (state.Result, error) {
	server, exists, err := a.find(c)
	if err != nil || !exists {
		return a.report(state.Done("Schema %s is not present in database %s, so it cannot be removed", a.Name, a.Database), err)
	}
	return a.report(c.Act(server.Drop("SCHEMA", a.Name), state.Done("Schema %s is set to be removed from database %s", a.Name, a.Database),
		state.Done("Schema %s has been removed from database %s", a.Name, a.Database).Noting(a.Name, "Absent")))
}
