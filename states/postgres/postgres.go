// Package postgres holds the states of the postgres_* modules.
package postgres

import (
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

type (
	loginArgs struct {
		Runas    string `arg:"user=None" doc:"The host's user that runs psql. For a local server, postgres."`
		Password string `arg:"db_password=None" doc:"The password to connect with."`
		Host     string `arg:"db_host=None" doc:"The server, or the folder of its socket."`
		Port     string `arg:"db_port=None" doc:"Its port."`
		User     string `arg:"db_user=None" doc:"The role to connect as."`
	}
	serverArgs struct {
		Database string `arg:"maintenance_db=None" doc:"The database to connect to."`
		loginArgs
	}
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
		serverArgs
	}
)

func (a serverArgs) server(c *state.Context) postgres.Server {
	c.Secrets.Add(a.Password)
	return postgres.Server{User: a.User, Host: a.Host, Port: a.Port, Database: a.Database, Password: a.Password, Runas: a.Runas}.WithDefaults(c.Setting)
}

// remove is the whole of most absent states, given the list of such things.
func remove(c *state.Context, noun, name string, list func(*system.Host) (*value.Dict, error), drop system.Action) (state.Result, error) {
	if all, err := list(c.Host); err != nil || !all.Has(name) {
		return state.Done("%s %s is not present, so it cannot be removed", noun, name), err
	}
	return c.Act(drop, state.Done("%s %s is set to be removed", noun, name), state.Done("%s %s has been removed", noun, name).Noting(name, "Absent"))
}
