package mysql

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/mysql"
	"pinch/internal/value"
)

// Database returns the mysql_database states.
func Database() []*state.Function {
	return []*state.Function{
		declare("mysql_database.present", "Creates a database, or sets its character set and collation.", databasePresent),
		declare("mysql_database.absent", "Drops a database.", databaseAbsent),
	}
}

type (
	databaseArgs struct {
		mysql.Database
		mysql.Server
		_ call.Ignored `arg:"host=None"`
	}
	dropArgs struct {
		Name string `arg:"name" doc:"The database."`
		mysql.Server
		_ call.Ignored `arg:"host=None"`
	}
)

// sameCharset knows that servers report utf8 as utf8mb3.
func sameCharset(want, have string) bool {
	return strings.EqualFold(want, have) || strings.EqualFold(want, strings.Replace(have, "utf8mb3", "utf8", 1))
}

func databasePresent(c *state.Context, a *databaseArgs) (state.Result, error) {
	before, err := a.Describe(c.Host, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	if before == nil {
		return c.Act(a.SaveDatabase("CREATE", a.Database), state.Done("Database %s is not present and needs to be created", a.Name),
			state.Done("The database %s has been created", a.Name).Noting(a.Name, "Present"))
	}
	present := "Database " + a.Name + " is already present"
	comment := present
	if have := before.Text("character_set"); a.CharacterSet != "" && !sameCharset(a.CharacterSet, have) {
		comment = "Database character set " + a.CharacterSet + " != " + have + " needs to be updated"
	}
	if have := before.Text("collate"); a.Collate != "" && !sameCharset(a.Collate, have) {
		comment += "\nDatabase collate " + a.Collate + " != " + have + " needs to be updated"
	}
	if comment == present {
		return state.Done("%s", present), nil
	}
	return c.Change(state.Change{Comment: comment + "\nDatabase " + a.Name + " is going to be updated", Apply: func(w system.Writer) (state.Result, error) {
		if err := a.SaveDatabase("ALTER", a.Database)(w); err != nil {
			return state.Result{}, err
		}
		after, err := a.Describe(w.Host(), a.Name)
		changes := value.NewDict()
		for key, now := range after.All() {
			if was := before.Lookup(key); was != now {
				changes.Put(key, value.NewDict().Set("before", was).Set("now", now))
			}
		}
		return state.Done("%s", comment).With(changes), err
	}})
}

func databaseAbsent(c *state.Context, a *dropArgs) (state.Result, error) {
	if found, err := a.Describe(c.Host, a.Name); found == nil {
		return state.Done("Database %s is not present, so it cannot be removed", a.Name), err
	}
	return c.Act(a.DropDatabase(a.Name), state.Done("Database %s is present and needs to be removed", a.Name),
		state.Done("Database %s has been removed", a.Name).Noting(a.Name, "Absent"))
}
