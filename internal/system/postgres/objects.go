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

// AlterDatabase sets the owner and the tablespace, where they are given. With recurse the owner also gets what is in it.
func (s Server) AlterDatabase(name string, d NewDatabase, recurse bool) system.Action {
	var steps []system.Action
	if d.Owner != "" && recurse {
		steps = append(steps, s.GiveContents(name, d.Owner))
	}
	if d.Owner != "" {
		steps = append(steps, s.alter("DATABASE", name, " OWNER TO "+identifier(d.Owner)))
	}
	if d.Tablespace != "" { // The server refuses this in a transaction.
		steps = append(steps, s.execute("ALTER DATABASE "+identifier(name)+" SET TABLESPACE "+identifier(d.Tablespace)))
	}
	return system.InTurn(steps...)
}

// GiveContents gives a role the schemas, tables, views, sequences and functions of a database.
func (s Server) GiveContents(database, owner string) system.Action {
	s.Database = database
	return s.atomically(`SELECT format('ALTER %s %s OWNER TO %I', kind, name, ` + literal(owner) + `) FROM (
		SELECT 'SCHEMA' AS kind, oid::regnamespace::text AS name, oid AS space, oid FROM pg_namespace
		UNION ALL SELECT 'TABLE', oid::regclass::text, relnamespace, oid FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f')
		UNION ALL SELECT 'ROUTINE', oid::regprocedure::text, pronamespace, oid FROM pg_proc) o
		WHERE space::regnamespace::text !~ '^(pg_|information_schema$)' AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = o.oid
			AND (deptype = 'e' OR deptype IN ('a', 'i') AND refobjsubid > 0)) \gexec` + "\n")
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

// TablespaceChange holds the arguments that say what becomes of a tablespace.
type TablespaceChange struct {
	NewName string      `arg:"new_name=None" doc:"Its new name."`
	Owner   string      `arg:"new_owner=None" doc:"Its new owner."`
	Set     *value.Dict `arg:"set_option=None" doc:"Settings such as seq_page_cost."`
	Reset   string      `arg:"reset_option=None" doc:"A setting to remove."`
}

// AlterTablespace makes all of the changes, or none.
func (s Server) AlterTablespace(name string, to TablespaceChange) system.Action {
	return s.alter("TABLESPACE", name, clause("OWNER TO", identifier, to.Owner), settings("SET", to.Set),
		clause("RESET", func(option string) string { return "(" + identifier(option) + ")" }, to.Reset), clause("RENAME TO", identifier, to.NewName))
}

func settings(keyword string, options *value.Dict) string {
	var pairs []string
	for key, v := range options.All() {
		pairs = append(pairs, identifier(value.Str(key))+" = "+literal(value.Str(v)))
	}
	return clause(keyword, func(list string) string { return "(" + list + ")" }, strings.Join(pairs, ", "))
}
