// Package postgres manages a PostgreSQL server through psql.
package postgres

import (
	"cmp"
	"encoding/csv"
	"errors"
	"strings"
	"unicode/utf8"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Client is psql.
func Client() program.Program { return program.New("psql", "postgresql-client") }

// Server says how to reach a server. Runas is a user of the host, and User a role.
type Server struct {
	User, Host, Port, Database, Password, Runas string
}

// Login holds the arguments in which the states, and the functions for schemas, name a server.
type Login struct {
	Runas    string `arg:"user=None" doc:"The host's user that runs psql. For a local server, postgres."`
	Password string `arg:"db_password=None" doc:"The password to connect with."`
	Host     string `arg:"db_host=None" doc:"The server, or the folder of its socket."`
	Port     string `arg:"db_port=None" doc:"Its port."`
	User     string `arg:"db_user=None" doc:"The role to connect as."`
}

// To gives the server, with a database to connect to.
func (l Login) To(database string) Server {
	return Server{User: l.User, Host: l.Host, Port: l.Port, Database: database, Password: l.Password, Runas: l.Runas}
}

// WithDefaults fills what is unset from the host's settings.
func (s Server) WithDefaults(setting func(name, given string) string) Server {
	s.User, s.Password = setting("postgres.user", s.User), setting("postgres.pass", s.Password)
	s.Host, s.Port = setting("postgres.host", s.Host), setting("postgres.port", s.Port)
	s.Database = setting("postgres.maintenance_db", s.Database)
	return s
}

// psql takes the connection from its environment, which other users cannot
// read, and in which the name of a database is never a connection string.
func (s Server) psql(sql string) (program.Program, error) {
	p := Client().With("--no-psqlrc", "--no-password", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse").As(s.Runas).Fed(sql + "\n;")
	if s.Runas == "" && (s.Host == "" || s.Host[0] == '/') {
		p.User = "postgres"
	}
	p.CleanEnv = true
	p.Env = program.Options{"PGCLIENTENCODING=UTF8", "PGDATESTYLE=ISO,MDY", "PGCONNECT_TIMEOUT=30"}.
		Value("PGDATABASE", cmp.Or(s.Database, "postgres")).Value("PGUSER", s.User).
		Value("PGHOST", s.Host).Value("PGPORT", s.Port).Value("PGPASSWORD", s.Password)
	if strings.ContainsRune(sql, 0) || !utf8.ValidString(sql) { // Either can make psql miss a closing quote.
		return p, errors.New("a name or value for PostgreSQL has a NUL byte, or is not UTF-8")
	}
	return p, nil
}

// Rows runs a query, and returns each row as texts by column.
func (s Server) Rows(h *system.Host, query string) ([]*value.Dict, error) {
	const null = "\x1f" // If it were empty, a row of one NULL would be a blank line, which is skipped. So would one of an empty text, but for its quotes.
	psql, err := s.psql("COPY (" + strings.TrimRight(query, "; \t\r\n") + "\n) TO STDOUT WITH CSV HEADER NULL '" + null + "' FORCE QUOTE *")
	if err != nil {
		return nil, err
	}
	result, err := psql.Query(h)
	if result.Code == 2 { // No connection. An earlier state may start the server, or create the database.
		return nil, system.Missing("%v", result.Failure())
	}
	output, err := process.Output(result, err)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	var rows []*value.Dict
	for i := 1; i < len(records); i++ {
		row := value.NewDict()
		for j, column := range records[0] {
			if records[i][j] == null {
				records[i][j] = ""
			}
			row.Set(column, value.String(records[i][j]))
		}
		rows = append(rows, row)
	}
	return rows, err
}

// byName returns the rows of a query under their column "name".
func (s Server) byName(h *system.Host, query string) (*value.Dict, error) {
	rows, err := s.Rows(h, query)
	all := value.NewDict()
	for _, row := range rows {
		all.Put(row.Delete("name"), row)
	}
	return all, err
}

func (s Server) execute(statements ...string) system.Action {
	return func(w system.Writer) error {
		psql, err := s.psql(strings.Join(statements, ";\n"))
		if err != nil {
			return err
		}
		return psql.Action()(w)
	}
}

func (s Server) atomically(statements ...string) system.Action {
	return s.execute("BEGIN", strings.Join(statements, ";\n"), "COMMIT")
}

// Drop removes something of a kind such as "ROLE".
func (s Server) Drop(kind, name string) system.Action {
	return s.execute("DROP " + kind + " " + identifier(name))
}

// alter applies each of the clauses that is not empty.
func (s Server) alter(kind, name string, clauses ...string) system.Action {
	var statements []string
	for _, change := range clauses {
		if change != "" {
			statements = append(statements, "ALTER "+kind+" "+identifier(name)+change)
		}
	}
	return s.atomically(statements...)
}

// Stored gives a name as the server keeps it, which is cut to 63 bytes.
func Stored(name string) string { return strings.ToValidUTF8(name[:min(len(name), 63)], "") }

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(text) + "'"
}

// clause returns " KEYWORD text" with the text quoted, or nothing for no text.
func clause(keyword string, quote func(string) string, text string) string {
	if text == "" {
		return ""
	}
	return " " + keyword + " " + quote(text)
}
