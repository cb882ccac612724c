package postgres

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Extension holds the arguments that describe an extension.
type Extension struct {
	_       call.Ignored `arg:"if_not_exists=None"`
	Schema  string       `arg:"schema=None" doc:"The schema for its objects."`
	Version string       `arg:"ext_version=None" doc:"Its version."`
	From    string       `arg:"from_version=None" doc:"The version of loose objects to take over, before PostgreSQL 13."`
}

// Dependents holds the arguments that say what goes with an extension.
type Dependents struct {
	_       call.Ignored `arg:"if_exists=None"`
	_       call.Ignored `arg:"restrict=None"`
	Cascade bool         `arg:"cascade=None" doc:"Also drop what depends on it."`
}

// Extensions describes each extension that the database has.
func (s Server) Extensions(h *system.Host) (*value.Dict, error) {
	return s.byName(h, "SELECT extname AS name, e.*, nspname AS schema_name FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace")
}

// AvailableExtensions describes each extension that the server could install.
func (s Server) AvailableExtensions(h *system.Host) (*value.Dict, error) {
	all, err := s.byName(h, "SELECT * FROM pg_available_extensions()")
	for name := range all.Iterate() {
		all.Dict(value.Str(name)).Set("name", name)
	}
	return all, err
}

// Languages gives the name of each language of the database, under that name. One is installed and dropped as an extension.
func (s Server) Languages(h *system.Host) (*value.Dict, error) {
	all, err := s.byName(h, "SELECT lanname AS name FROM pg_language")
	for _, name := range all.Keys() {
		all.Put(name, name)
	}
	return all, err
}

// EnsureExtension gives the action that installs, moves or updates an extension, or nil. It also tells whether the extension is there.
func (s Server) EnsureExtension(h *system.Host, name string, e Extension) (action system.Action, installed bool, err error) {
	e.Version = strings.Trim(e.Version, `'"`) // Salt needs them, as it puts the text into SQL as it is.
	all, err := s.Extensions(h)
	have := all.Dict(name)
	if have == nil {
		return s.CreateExtension(name, e), false, err
	}
	if have.Text("extrelocatable") != "t" || have.Text("schema_name") == Stored(e.Schema) {
		e.Schema = ""
	}
	if have.Text("extversion") == e.Version {
		e.Version = ""
	}
	if e.Schema+e.Version == "" {
		return nil, true, nil
	}
	return s.alter("EXTENSION", name, clause("SET SCHEMA", identifier, e.Schema), clause("UPDATE TO", literal, e.Version)), true, nil
}

// CreateExtension installs an extension.
func (s Server) CreateExtension(name string, e Extension) system.Action {
	return s.execute("CREATE EXTENSION IF NOT EXISTS " + identifier(name) + clause("SCHEMA", identifier, e.Schema) +
		clause("VERSION", literal, e.Version) + clause("FROM", literal, e.From))
}

// DropExtension removes an extension if it is there.
func (s Server) DropExtension(name string, with Dependents) system.Action {
	statement := "DROP EXTENSION IF EXISTS " + identifier(name)
	if with.Cascade {
		statement += " CASCADE"
	}
	return s.execute(statement)
}
