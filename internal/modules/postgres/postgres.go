// Package postgres holds the execution functions for PostgreSQL.
package postgres

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

// Functions returns the postgres module.
func Functions() []*minion.Function {
	roles := func(s postgres.Server, h *system.Host) (*value.Dict, error) { return s.Roles(h, false) }
	return minion.Needing(postgres.Client(),
		call.Declare("postgres.version", "Gives the server's version.", version),
		call.Declare("postgres.psql_query", "Gives the rows of a query, as texts by column.", query),
		list("postgres.db_list", "database", postgres.Server.Databases),
		list("postgres.user_list", "role", roles),
		list("postgres.tablespace_list", "tablespace", postgres.Server.Tablespaces),
		list("postgres.installed_extensions", "installed extension", postgres.Server.Extensions),
		exists("postgres.db_exists", "database", postgres.Server.Databases),
		exists("postgres.user_exists", "role", roles),
		exists("postgres.tablespace_exists", "tablespace", postgres.Server.Tablespaces),
		exists("postgres.is_installed_extension", "installed extension", postgres.Server.Extensions),
		call.Declare("postgres.role_get", "Describes a role, or gives None.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			all, err := roles(a.server(c), c.Host)
			return all.Get(a.Name), err
		}),
		call.Declare("postgres.has_privileges", "Tells whether a role has privileges.", func(c *minion.Context, a *grantArgs) (value.Value, error) {
			all, _, err := a.server(c).Held(c.Host, a.Grant)
			return value.Bool(all), err
		}),
		minion.DeclareAction("postgres.privileges_grant", "Grants privileges.", func(c *minion.Context, a *grantArgs) system.Action {
			return a.server(c).Grant(a.Grant)
		}),
		minion.DeclareAction("postgres.privileges_revoke", "Revokes privileges.", func(c *minion.Context, a *grantArgs) system.Action {
			return a.server(c).Revoke(a.Grant)
		}),
		minion.DeclareAction("postgres.db_create", "Creates a database.", func(c *minion.Context, a *databaseArgs) system.Action {
			return a.server(c).CreateDatabase(a.Name, a.NewDatabase)
		}),
		minion.DeclareAction("postgres.db_remove", "Drops a database.", func(c *minion.Context, a *nameArgs) system.Action {
			return a.server(c).Drop("DATABASE", a.Name)
		}),
		minion.DeclareAction("postgres.user_create", "Creates a user.", saveRole("CREATE USER")),
		minion.DeclareAction("postgres.user_update", "Changes a user.", saveRole("ALTER ROLE")),
		minion.DeclareAction("postgres.user_remove", "Drops a user.", func(c *minion.Context, a *userArgs) system.Action {
			return a.server(c).Drop("ROLE", a.Name)
		}),
		call.Declare("postgres.cluster_exists", "Tells whether Debian's tools know a cluster.", func(c *minion.Context, a *postgres.Cluster) (value.Value, error) {
			all, err := postgres.Clusters(c.Host)
			return value.Bool(all.Has(a.String())), err
		}),
	)
}

type (
	serverArgs struct {
		User     string `arg:"user=None" doc:"The role to connect as."`
		Host     string `arg:"host=None" doc:"The server, or the folder of its socket."`
		Port     string `arg:"port=None" doc:"Its port."`
		Database string `arg:"maintenance_db=None" doc:"The database to connect to."`
		Password string `arg:"password=None" doc:"The password to connect with."`
		Runas    string `arg:"runas=None" doc:"The host's user that runs psql. For a local server, postgres."`
	}
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
		serverArgs
	}
	queryArgs struct {
		Query call.Raw `arg:"query" doc:"SQL that gives rows."`
		serverArgs
		_ call.Ignored `arg:"write=False"`
	}
	databaseArgs struct {
		nameArgs
		postgres.NewDatabase
	}
	userArgs struct {
		Name string `arg:"username" doc:"The user."`
		serverArgs
	}
	roleArgs struct {
		userArgs
		postgres.Rights
		Connections  *int   `arg:"connlimit=None" doc:"How many connections it may have at once."`
		RolePassword string `arg:"rolepassword=None" doc:"Its password."`
	}
	grantArgs struct {
		postgres.Grant
		serverArgs
	}
	lister func(postgres.Server, *system.Host) (*value.Dict, error)
)

func (a serverArgs) server(c *minion.Context) postgres.Server {
	c.Secrets.Add(a.Password)
	return postgres.Server(a).WithDefaults(c.Setting)
}

func list(name, noun string, all lister) *minion.Function {
	return call.Declare(name, "Describes each "+noun+".", func(c *minion.Context, a *serverArgs) (value.Value, error) {
		return all(a.server(c), c.Host)
	})
}

func exists(name, noun string, all lister) *minion.Function {
	return call.Declare(name, "Tells whether there is such a "+noun+".", func(c *minion.Context, a *nameArgs) (value.Value, error) {
		found, err := all(a.server(c), c.Host)
		return value.Bool(found.Has(a.Name)), err
	})
}

func saveRole(command string) func(*minion.Context, *roleArgs) system.Action {
	return func(c *minion.Context, a *roleArgs) system.Action {
		return a.server(c).SaveRole(command, postgres.Role{Name: a.Name, Password: a.RolePassword, Connections: a.Connections, Rights: a.Rights})
	}
}

func version(c *minion.Context, a *serverArgs) (value.Value, error) {
	rows, err := a.server(c).Rows(c.Host, "SELECT current_setting('server_version') AS version")
	if err != nil {
		return nil, err
	}
	return rows[0].Get("version"), nil
}

func query(c *minion.Context, a *queryArgs) (value.Value, error) {
	rows, err := a.server(c).Rows(c.Host, string(a.Query))
	all := value.NewList()
	for _, row := range rows {
		all.Append(row)
	}
	return all, err
}
