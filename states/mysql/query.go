package mysql

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/grains"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/mysql"
	"pinch/internal/value"
)

// Query returns the mysql_query states.
func Query() []*state.Function {
	return []*state.Function{
		declare("mysql_query.run", "Runs SQL.", func(c *state.Context, a *runArgs) (state.Result, error) { return a.run(c, a.SQL) }),
		declare("mysql_query.run_file", "Runs a file of SQL.", func(c *state.Context, a *runFileArgs) (state.Result, error) {
			sql, err := source.Read(c.Context, source.Spec{URL: a.File})
			if err != nil {
				return state.Result{}, err
			}
			return a.run(c, sql)
		}),
	}
}

type (
	queryArgs struct {
		Name      string       `arg:"name" doc:"A label."`
		In        string       `arg:"database" doc:"The database."`
		Output    string       `arg:"output=None" doc:"A file for the result, or 'grain'."`
		Overwrite bool         `arg:"overwrite=True" doc:"Run although that file or grain exists."`
		Check     bool         `arg:"check_db_exists=True" doc:"Do nothing if the database does not exist."`
		Grain     string       `arg:"grain=None" doc:"The grain for the result."`
		Key       string       `arg:"key=None" doc:"A key in that grain."`
		_         call.Ignored `arg:"client_flags=None"`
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

// A destination is the file or the grain that takes a result.
type destination struct {
	kind, name string
	exists     bool
	store      func(system.Writer, *value.Dict) error
}

func (a *queryArgs) destination(c *state.Context) destination {
	if a.Output != "grain" {
		return destination{"File", a.Output, files.IsFile(c.Host, a.Output), func(w system.Writer, answer *value.Dict) error {
			return files.Write(w, a.Output, files.Text(report(answer)), files.Attrs{})
		}}
	}
	have := grains.Seen(c.Host, c.Grains, a.Grain)
	exists := have.Has(a.Grain) && (a.Key == "" || have.Dict(a.Grain).Has(a.Key))
	return destination{"Grain", strings.TrimSuffix(a.Grain+":"+a.Key, ":"), exists, func(w system.Writer, answer *value.Dict) error {
		if a.Key != "" {
			answer = have.Dict(a.Grain).Clone().Set(a.Key, answer)
		}
		return grains.Store(w, c.Config, c.Grains, value.NewDict().Set(a.Grain, answer), false)
	}}
}

func (a *queryArgs) run(c *state.Context, sql string) (state.Result, error) {
	if a.Output == "grain" && a.Grain == "" {
		return state.Result{}, call.BadArgument("output", "'output: grain' needs the argument grain")
	}
	if a.Check {
		if found, err := a.Describe(c.Host, a.In); found == nil {
			return state.Result{Status: state.Pending, Comment: "Database " + a.In + " is not present"}, err
		}
	}
	pending, done, to := "not storing result", "Executed", a.destination(c)
	switch {
	case a.Output == "":
	case to.exists && !a.Overwrite:
		return state.Done("No execution needed. %s %s already set", to.kind, to.name), nil
	case a.Output == "grain":
		pending, done = "storing result in grain: "+to.name, "Executed. Output into grain: "+to.name
	default:
		pending, done = "storing result in file: "+to.name, "Executed. Output into "+to.name
	}
	return c.Change(state.Change{Comment: "Query would execute, " + pending, Apply: func(w system.Writer) (state.Result, error) {
		answer, err := a.Query(w, a.In, sql)
		if answer.Has("results") {
			answer.Set("results", mysql.ByColumn(answer.Get("columns"), answer.Get("results")))
		}
		if err == nil && a.Output != "" {
			err = to.store(w, answer)
		}
		return state.Done("%s", value.Str(answer)).Noting("query", done), err
	}})
}

// report gives a "column:value" line for each cell of a result.
func report(answer *value.Dict) string {
	rows := []value.Value{answer}
	if answer.Has("results") {
		rows = value.Items(answer.Get("results"))
	}
	var text strings.Builder
	for _, row := range rows {
		record, _ := row.(*value.Dict)
		for column, cell := range record.All() {
			text.WriteString(value.Str(column) + ":" + value.Str(cell) + "\n")
		}
	}
	return text.String()
}
