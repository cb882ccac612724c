package postgres

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

func databases() []*minion.Function {
	return []*minion.Function{
		list[*serverArgs]("postgres.db_list", "database", postgres.Server.Databases),
		exists[*nameArgs]("postgres.db_exists", "database", postgres.Server.Databases),
		minion.DeclareAction("postgres.db_create", "Creates a database.", func(c *minion.Context, a *databaseArgs) system.Action {
			return a.server(c).CreateDatabase(a.Name, a.NewDatabase)
		}),
		minion.DeclareAction("postgres.db_alter", "Sets the owner or the tablespace of a database.", func(c *minion.Context, a *alterArgs) system.Action {
			return a.server(c).AlterDatabase(a.Name, postgres.NewDatabase{Owner: a.Owner, Tablespace: a.Tablespace}, a.Recurse)
		}),
		minion.DeclareAction("postgres.owner_to", "Gives all that is in a database to a role.", func(c *minion.Context, a *ownerArgs) system.Action {
			return a.server(c).GiveContents(a.Name, a.Owner)
		}),
		drop[*nameArgs]("postgres.db_remove", "database", "DATABASE"),
	}
}

func schemas() []*minion.Function {
	return []*minion.Function{
		list[*insideArgs]("postgres.schema_list", "schema", postgres.Server.Schemas),
		exists[*schemaArgs]("postgres.schema_exists", "schema", postgres.Server.Schemas),
		get[*schemaArgs]("postgres.schema_get", "schema", postgres.Server.Schemas),
		minion.DeclareAction("postgres.schema_create", "Creates a schema.", func(c *minion.Context, a *newSchemaArgs) system.Action {
			return serverArgs(a.To(a.Database)).server(c).CreateSchema(a.Name, a.Owner)
		}),
		drop[*schemaArgs]("postgres.schema_remove", "schema that is empty", "SCHEMA"),
	}
}

func extensions() []*minion.Function {
	return []*minion.Function{
		list[*serverArgs]("postgres.installed_extensions", "installed extension", postgres.Server.Extensions),
		exists[*nameArgs]("postgres.is_installed_extension", "installed extension", postgres.Server.Extensions),
		get[*nameArgs]("postgres.get_installed_extension", "installed extension", postgres.Server.Extensions),
		list[*serverArgs]("postgres.available_extensions", "available extension", postgres.Server.AvailableExtensions),
		exists[*nameArgs]("postgres.is_available_extension", "available extension", postgres.Server.AvailableExtensions),
		get[*nameArgs]("postgres.get_available_extension", "available extension", postgres.Server.AvailableExtensions),
		call.Declare("postgres.create_extension", "Installs, moves or updates an extension.", func(c *minion.Context, a *extensionArgs) (value.Value, error) {
			action, _, err := a.server(c).EnsureExtension(c.Host, a.Name, a.Extension)
			if err != nil || action == nil {
				return value.True, err
			}
			return c.Attempt(action)
		}),
		minion.DeclareAction("postgres.drop_extension", "Drops an extension.", func(c *minion.Context, a *dropExtensionArgs) system.Action {
			return a.server(c).DropExtension(a.Name, a.Dependents)
		}),
		list[*withinArgs]("postgres.language_list", "language", postgres.Server.Languages),
		exists[*languageArgs]("postgres.language_exists", "language", postgres.Server.Languages),
		minion.DeclareAction("postgres.language_create", "Installs a language.", func(c *minion.Context, a *languageArgs) system.Action {
			return a.server(c).CreateExtension(a.Name, postgres.Extension{})
		}),
		drop[*languageArgs]("postgres.language_remove", "language", "EXTENSION"),
	}
}

type (
	databaseArgs struct {
		nameArgs
		postgres.NewDatabase
	}
	alterArgs struct {
		nameArgs
		Tablespace string `arg:"tablespace=None" doc:"Its default tablespace."`
		Owner      string `arg:"owner=None" doc:"The role that owns it."`
		Recurse    bool   `arg:"owner_recurse=False" doc:"The owner also gets what is in it."`
	}
	ownerArgs struct {
		Name  string `arg:"dbname" doc:"The database."`
		Owner string `arg:"ownername" doc:"The role."`
		serverArgs
	}
	insideArgs struct {
		Database string `arg:"dbname" doc:"The database."`
		postgres.Login
	}
	schemaArgs struct {
		Database string `arg:"dbname" doc:"The database."`
		Name     string `arg:"name" doc:"The schema."`
		postgres.Login
	}
	newSchemaArgs struct {
		Database string `arg:"dbname" doc:"The database."`
		Name     string `arg:"name" doc:"The schema."`
		Owner    string `arg:"owner=None" doc:"The role that owns it."`
		postgres.Login
	}
	extensionArgs struct {
		nameArgs
		postgres.Extension
	}
	dropExtensionArgs struct {
		nameArgs
		postgres.Dependents
	}
	// withinArgs are serverArgs with the database first.
	withinArgs struct {
		Database string `arg:"maintenance_db" doc:"The database."`
		User     string `arg:"user=None" doc:"The role to connect as."`
		Host     string `arg:"host=None" doc:"The server, or the folder of its socket."`
		Port     string `arg:"port=None" doc:"Its port."`
		Password string `arg:"password=None" doc:"The password to connect with."`
		Runas    string `arg:"runas=None" doc:"The host's user that runs psql. For a local server, postgres."`
	}
	languageArgs struct {
		Name string `arg:"name" doc:"The language."`
		withinArgs
	}
)

func (a *schemaArgs) name() string   { return a.Name }
func (a *languageArgs) name() string { return a.Name }

func (a *insideArgs) server(c *minion.Context) postgres.Server {
	return serverArgs(a.To(a.Database)).server(c)
}

func (a *schemaArgs) server(c *minion.Context) postgres.Server {
	return serverArgs(a.To(a.Database)).server(c)
}

func (a *withinArgs) server(c *minion.Context) postgres.Server {
	return serverArgs{a.User, a.Host, a.Port, a.Database, a.Password, a.Runas}.server(c)
}
