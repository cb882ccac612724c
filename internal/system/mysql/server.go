// Package mysql manages a MySQL or MariaDB server through its client.
package mysql

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Client is the program of either server.
func Client() program.Program {
	return program.New(cmp.Or(process.Which("mariadb"), "mysql"), "mariadb-client")
}

// Server holds the arguments that say how to reach a server.
type Server struct {
	Host        string       `arg:"connection_host=None" doc:"The server."`
	Port        string       `arg:"connection_port=None" doc:"Its port."`
	Socket      string       `arg:"connection_unix_socket=None" doc:"Its socket."`
	User        string       `arg:"connection_user=None" doc:"The user to connect as."`
	Password    string       `arg:"connection_pass=None" doc:"That user's password."`
	StartIn     string       `arg:"connection_db=None" doc:"The database to start in."`
	Charset     string       `arg:"connection_charset=None" doc:"The character set of a query. Names are always UTF-8."`
	DefaultFile string       `arg:"connection_default_file=None" doc:"An option file, such as /etc/mysql/debian.cnf."`
	_           call.Ignored `arg:"connection_use_unicode=None"`
	_           call.Strays  `arg:"**connection_args"`
}

// Connecting points to arguments that embed a Server.
type Connecting interface {
	configure(setting func(name, given string) string)
}

// Configured wraps a state or a function, to fill what is unset from the host's settings.
func Configured[C interface {
	Setting(name, given string) string
}, A Connecting, R any](run func(C, A) (R, error)) func(C, A) (R, error) {
	return func(c C, a A) (R, error) {
		a.configure(c.Setting)
		return run(c, a)
	}
}

func (s *Server) configure(setting func(name, given string) string) {
	for name, field := range map[string]*string{
		"host": &s.Host, "port": &s.Port, "unix_socket": &s.Socket, "user": &s.User, "pass": &s.Password,
		"db": &s.StartIn, "charset": &s.Charset, "default_file": &s.DefaultFile,
	} {
		*field = setting("mysql."+name, *field)
	}
}

// client reads SQL from standard input, where --binary-mode switches off its own commands.
func (s Server) client(sql string) program.Program {
	defaults := "--no-defaults"
	if s.DefaultFile != "" {
		defaults = "--defaults-file=" + s.DefaultFile
	}
	p := Client().Fed(sql).With(program.Options{defaults, "--batch", "--binary-mode", "--connect-timeout=30"}.
		Value("--default-character-set", cmp.Or(s.Charset, "utf8mb4")).Value("--host", s.Host).Value("--port", s.Port).
		Value("--socket", s.Socket).Value("--user", s.User).Value("--database", s.StartIn)...)
	p.Env = program.Options{}.Value("MYSQL_PWD", s.Password)
	return p
}

// own is client for statements whose text literal quoted.
func (s Server) own(sql string) program.Program {
	s.Charset = ""
	return s.client("SET SESSION sql_mode = REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '');\n" + sql)
}

// table reads the client's output. Of a failure it keeps the server's message, and drops the statement that the client repeats.
func table(result process.Result, err error) ([][]string, error) {
	if message := regexp.MustCompile(`(?m)^ERROR (\d+).*`).FindStringSubmatch(result.Stderr); message != nil {
		if slices.Contains([]string{"2002", "2003", "2005", "1044", "1045", "1698"}, message[1]) { // An earlier state may start the server, or let the user in.
			return nil, system.Missing("MySQL %s", message[0])
		}
		return nil, errors.New("MySQL " + message[0])
	}
	output, err := process.Output(result, err)
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\0`, "\x00")
	var rows [][]string
	for line := range strings.Lines(output) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i := range row {
			row[i] = unescape.Replace(row[i])
		}
		rows = append(rows, row)
	}
	return rows, err
}

// The server's numbers for some errors.
const (
	wrongPassword   = "1045"
	unknownDatabase = "1049"
	noSuchGrant     = "1141"
	wrongSocketUser = "1698"
)

func hasCode(err error, code string) bool {
	return err != nil && strings.HasPrefix(err.Error(), "MySQL ERROR "+code+" ")
}

func (s Server) rows(h *system.Host, query string) ([][]string, error) {
	return table(s.own(query).Query(h, "--skip-column-names"))
}

func (s Server) column(h *system.Host, query string) (texts []string, err error) {
	rows, err := s.rows(h, query)
	for _, row := range rows {
		texts = append(texts, row[0])
	}
	return texts, err
}

func (s Server) execute(statements ...string) system.Action {
	return func(w system.Writer) error {
		_, err := table(s.own(strings.Join(statements, ";\n")).Run(w))
		return err
	}
}

// Version gives the server's.
func (s Server) Version(h *system.Host) (string, error) {
	texts, err := s.column(h, "SELECT VERSION()")
	return strings.Join(texts, ""), err
}

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''", "\x00", `\0`).Replace(text) + "'"
}
