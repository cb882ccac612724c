package postgres

import (
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// NewDatabase holds the arguments that describe a database.
type NewDatabase struct {
	Tablespace string `arg:"tablespace=None" doc:"Its default tablespace."`
	Encoding   string `arg:"encoding=None" doc:"Its encoding, which cannot change later."`
	Collate    string `arg:"lc_collate=None" doc:"Its sort order, which cannot change later."`
	Ctype      string `arg:"lc_ctype=None" doc:"Its character classes, which cannot change later."`
	Owner      string `arg:"owner=None" doc:"The role that owns it."`
	Template   string `arg:"template=None" doc:"The database to copy."`
}

// Databases describes each database.
func (s Server) Databases(h *system.Host) (*value.Dict, error) {
	return s.byName(h, `SELECT datname AS name, pg_get_userbyid(datdba) AS "Owner", pg_encoding_to_char(encoding) AS "Encoding",
		datcollate AS "Collate", datctype AS "Ctype", datacl AS "Access privileges", spcname AS "Tablespace"
		FROM pg_database JOIN pg_tablespace t ON t.oid = dattablespace`)
}

// CreateDatabase makes a database.
func (s Server) CreateDatabase(name string, d NewDatabase) system.Action {
	return s.execute("CREATE DATABASE " + identifier(name) + clause("OWNER", identifier, d.Owner) +
		clause("TEMPLATE", identifier, d.Template) + clause("ENCODING", literal, d.Encoding) + clause("LC_COLLATE", literal, d.Collate) +
		clause("LC_CTYPE", literal, d.Ctype) + clause("TABLESPACE", identifier, d.Tablespace))
}

// AlterDatabase sets the owner and the tablespace, where they are given. With
// recurse the owner also gets the schemas, tables, views, sequences and functions.
func (s Server) AlterDatabase(name string, d NewDatabase, recurse bool) system.Action {
	var steps []system.Action
	if d.Owner != "" && recurse {
		inside := s
		inside.Database = name
		steps = append(steps, inside.atomically(`SELECT format('ALTER %s %s OWNER TO %I', kind, name, `+literal(d.Owner)+`) FROM (
			SELECT 'SCHEMA' AS kind, oid::regnamespace::text AS name, oid AS space, oid FROM pg_namespace
			UNION ALL SELECT 'TABLE', oid::regclass::text, relnamespace, oid FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f')
			UNION ALL SELECT 'ROUTINE', oid::regprocedure::text, pronamespace, oid FROM pg_proc) o
			WHERE space::regnamespace::text !~ '^(pg_|information_schema$)' AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = o.oid
				AND (deptype = 'e' OR deptype IN ('a', 'i') AND refobjsubid > 0)) \gexec`+"\n"))
	}
	if d.Owner != "" {
		steps = append(steps, s.SetOwner("DATABASE", name, d.Owner))
	}
	if d.Tablespace != "" {
		steps = append(steps, s.execute("ALTER DATABASE "+identifier(name)+" SET TABLESPACE "+identifier(d.Tablespace)))
	}
	return system.InTurn(steps...)
}

// Schemas describes each schema of the database.
func (s Server) Schemas(h *system.Host) (*value.Dict, error) {
	return s.byName(h, "SELECT nspname AS name, pg_get_userbyid(nspowner) AS owner, nspacl AS acl FROM pg_namespace")
}

// CreateSchema makes a schema.
func (s Server) CreateSchema(name, owner string) system.Action {
	return s.execute("CREATE SCHEMA " + identifier(name) + clause("AUTHORIZATION", identifier, owner))
}

// Tablespaces describes each tablespace.
func (s Server) Tablespaces(h *system.Host) (*value.Dict, error) {
	return s.byName(h, `SELECT spcname AS name, pg_get_userbyid(spcowner) AS "Owner", spcacl AS "ACL", spcoptions AS "Opts",
		pg_tablespace_location(oid) AS "Location" FROM pg_tablespace`)
}

// CreateTablespace makes a tablespace in a folder.
func (s Server) CreateTablespace(name, folder, owner string, options *value.Dict) system.Action {
	return s.execute("CREATE TABLESPACE " + identifier(name) + clause("OWNER", identifier, owner) + " LOCATION " + literal(folder) + settings("WITH", options))
}

// TuneTablespace sets options of a tablespace.
func (s Server) TuneTablespace(name string, options *value.Dict) system.Action {
	return s.execute("ALTER TABLESPACE " + identifier(name) + settings("SET", options))
}

func settings(keyword string, options *value.Dict) string {
	var pairs []string
	for key, v := range options.All() {
		pairs = append(pairs, identifier(value.Str(key))+" = "+literal(value.Str(v)))
	}
	return clause(keyword, func(list string) string { return "(" + list + ")" }, strings.Join(pairs, ", "))
}

// Extensions describes each extension that the database has.
func (s Server) Extensions(h *system.Host) (*value.Dict, error) {
	return s.byName(h, "SELECT extname AS name, e.*, nspname AS schema_name FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace")
}

// CreateExtension installs an extension.
func (s Server) CreateExtension(name, schema, version string) system.Action {
	return s.execute("CREATE EXTENSION IF NOT EXISTS " + identifier(name) + clause("SCHEMA", identifier, schema) + clause("VERSION", literal, version))
}

// AlterExtension moves an extension and updates it, where a schema or a version is given.
func (s Server) AlterExtension(name, schema, version string) system.Action {
	var statements []string
	for _, change := range []string{clause("SET SCHEMA", identifier, schema), clause("UPDATE TO", literal, version)} {
		if change != "" {
			statements = append(statements, "ALTER EXTENSION "+identifier(name)+change)
		}
	}
	return s.atomically(statements...)
}

// DropExtension removes an extension, and with cascade all that depends on it.
func (s Server) DropExtension(name string, cascade bool) system.Action {
	if cascade {
		return s.execute("DROP EXTENSION " + identifier(name) + " CASCADE")
	}
	return s.Drop("EXTENSION", name)
}
