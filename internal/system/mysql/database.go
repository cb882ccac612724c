package mysql

import (
	"errors"

	"pinch/internal/system"
	"pinch/internal/value"
)

var errOwnDatabase = errors.New("the database mysql holds the accounts, and may not be removed")

// Database holds the arguments that describe a database.
type Database struct {
	Name         string `arg:"name" doc:"The database."`
	CharacterSet string `arg:"character_set=None" doc:"Its default character set."`
	Collate      string `arg:"collate=None" doc:"Its default collation."`
}

// Databases gives the names of all.
func (s Server) Databases(h *system.Host) ([]string, error) { return s.column(h, "SHOW DATABASES") }

// Tables gives the names of those in a database.
func (s Server) Tables(h *system.Host, database string) ([]string, error) {
	return s.column(h, "SHOW TABLES IN "+identifier(database))
}

// Describe gives the character set and the collation of a database, or nil if there is none.
func (s Server) Describe(h *system.Host, name string) (*value.Dict, error) {
	rows, err := s.rows(h, "SELECT default_character_set_name, default_collation_name FROM information_schema.schemata WHERE schema_name = "+literal(name))
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 { // That table hides a database on which the user has no privilege. Asking for it by name tells the two apart.
		if _, err = s.Tables(h, name); hasCode(err, unknownDatabase) {
			err = nil
		}
		return nil, err
	}
	return value.NewDict().Set("character_set", value.String(rows[0][0])).Set("collate", value.String(rows[0][1])), nil
}

// SaveDatabase carries out "CREATE" or "ALTER".
func (s Server) SaveDatabase(command string, d Database) system.Action {
	statement := command + " DATABASE " + identifier(d.Name)
	if d.CharacterSet != "" {
		statement += " CHARACTER SET " + literal(d.CharacterSet)
	}
	if d.Collate != "" {
		statement += " COLLATE " + literal(d.Collate)
	}
	return s.execute(statement)
}

// Maintain carries out "CHECK", "REPAIR" or "OPTIMIZE" on a table, and gives the server's report.
func (s Server) Maintain(w system.Writer, command, database, table string) (*value.List, error) {
	return s.Records(w.Host(), command+" TABLE "+identifier(database)+"."+identifier(table))
}

// DropDatabase removes any but the server's own.
func (s Server) DropDatabase(name string) system.Action {
	if name == "mysql" {
		return system.Refuse(errOwnDatabase)
	}
	return s.execute("DROP DATABASE " + identifier(name))
}
