// Package postgres holds the execution functions for PostgreSQL.
package postgres

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

// Functions returns the postgres module.
func Functions() []*minion.Function {
	return minion.Needing(postgres.Client(), append(slices.Concat(roles(), databases(), schemas(), extensions(), storage()),
		call.Declare("postgres.version", "Gives the server's version.", version),
		call.Declare("postgres.psql_query", "Gives the rows of a query, as texts by column.", query),
	)...)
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
	lister func(postgres.Server, *system.Host) (*value.Dict, error)
	// connecting arguments say how to reach the server, and naming ones also what to look for.
	connecting interface {
		server(*minion.Context) postgres.Server
	}
	naming interface {
		connecting
		name() string
	}
)

func (a serverArgs) server(c *minion.Context) postgres.Server {
	c.Secrets.Add(a.Password)
	return postgres.Server(a).WithDefaults(c.Setting)
}

func (a *nameArgs) name() string { return a.Name }

func list[A connecting](name, noun string, all lister) *minion.Function {
	return call.Declare(name, "Describes each "+noun+".", func(c *minion.Context, a A) (value.Value, error) {
		return all(a.server(c), c.Host)
	})
}

func exists[A naming](name, noun string, all lister) *minion.Function {
	return call.Declare(name, "Tells whether the "+noun+" exists.", func(c *minion.Context, a A) (value.Value, error) {
		found, err := all(a.server(c), c.Host)
		return value.Bool(found.Has(postgres.Stored(a.name()))), err
	})
}

func get[A naming](name, noun string, all lister) *minion.Function {
	return call.Declare(name, "Describes one "+noun+", or gives None.", func(c *minion.Context, a A) (value.Value, error) {
		found, err := all(a.server(c), c.Host)
		return value.OrNone(found.Get(postgres.Stored(a.name()))), err
	})
}

func drop[A naming](name, noun, kind string) *minion.Function {
	return call.Declare(name, "Drops a "+noun+".", func(c *minion.Context, a A) (value.Value, error) {
		return c.Attempt(a.server(c).Drop(kind, a.name()))
	})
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
