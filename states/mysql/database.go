package mysql

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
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

// Query returns the mysql_query states.
func Query() []*state.Function {
	return []*state.Function{
		declare("mysql_query.run", "Runs SQL.", func(c *state.Context, a *runArgs) (state.Result, error) { return a.run(c, a.SQL) }),
		declare("mysql_query.run_file", "Runs a file of SQL.", func(c *state.Context, a *runFileArgs) (state.Result, error) {
			sql, err := source.Read(c.Context, source.Spec{URL: a.File})
			if err != nil {
				return state.Result{}, err
			}
			return a.run(c, strings.TrimPrefix(sql, "\ufeff"))
		}),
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
	queryArgs struct {
		Name      string           `arg:"name" doc:"A label."`
		In        string           `arg:"database" doc:"The database."`
		Output    string           `arg:"output=None" doc:"A file for the result."`
		Overwrite bool             `arg:"overwrite=True" doc:"Run although that file exists."`
		Check     bool             `arg:"check_db_exists=True" doc:"Do nothing if the database does not exist."`
		_         call.Unsupported `arg:"grain=None"`
		_         call.Unsupported `arg:"key=None"`
		_         call.Ignored     `arg:"client_flags=None"`
		mysql.Server
	}
	runArgs struct {
		queryArgs
		SQL string `arg:"query" doc:"The SQL."`
	}
	runFileArgs struct {
		queryArgs
		File string `arg:"query_file" doc:"The path or URL of the SQL."`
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

func (a *queryArgs) run(c *state.Context, sql string) (state.Result, error) {
	if a.Check {
		if found, err := a.Describe(c.Host, a.In); found == nil {
			return state.Result{Status: state.Pending, Comment: "Database " + a.In + " is not present"}, err
		}
	}
	pending, done := "not storing result", "Executed"
	if a.Output != "" {
		if !a.Overwrite && files.IsFile(c.Host, a.Output) {
			return state.Done("No execution needed. File %s already set", a.Output), nil
		}
		pending, done = "storing result in file: "+a.Output, "Executed. Output into "+a.Output
	}
	return c.Change(state.Change{Comment: "Query would execute, " + pending, Apply: func(w system.Writer) (state.Result, error) {
		answer, err := a.Query(w, a.In, sql)
		if err == nil && a.Output != "" {
			err = files.Write(w, a.Output, files.Text(report(answer)), files.Attrs{})
		}
		return state.Done("%s", value.Str(answer)).Noting("query", done), err
	}})
}

// report gives a "column:value" line for each cell of a result.
func report(answer *value.Dict) string {
	if !answer.Has("results") {
		return value.Str(answer)
	}
	var text strings.Builder
	columns := value.Strings(answer.Get("columns"))
	for _, row := range value.Items(answer.Get("results")) {
		for i, cell := range value.Strings(row) {
			text.WriteString(columns[min(i, len(columns)-1)] + ":" + cell + "\n")
		}
	}
	return text.String()
}
