// Package postgres holds the states of the postgres_* modules.
package postgres

import (
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/postgres"
	"pinch/internal/value"
)

type (
	serverArgs struct {
		Database string `arg:"maintenance_db=None" doc:"The database to connect to."`
		postgres.Login
	}
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
		serverArgs
	}
)

func (a serverArgs) server(c *state.Context) postgres.Server {
	c.Secrets.Add(a.Password)
	return a.To(a.Database).WithDefaults(c.Setting)
}

// remove is the whole of most absent states, given the list of such things.
func remove(c *state.Context, noun, name string, list func(*system.Host) (*value.Dict, error), drop system.Action) (state.Result, error) {
	if all, err := list(c.Host); err != nil || !all.Has(postgres.Stored(name)) {
		return state.Done("%s %s is not present, so it cannot be removed", noun, name), err
	}
	return c.Act(drop, state.Done("%s %s is set to be removed", noun, name), state.Done("%s %s has been removed", noun, name).Noting(name, "Absent"))
}
