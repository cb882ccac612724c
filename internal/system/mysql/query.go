package mysql

import (
	"regexp"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// cells reads a row. The client gives only text, so whatever is spelled like a whole number becomes one.
func cells(row []string) (tuple value.Tuple) {
	for _, text := range row {
		cell, isNumber := value.ParseInt(text, 10)
		if text == "NULL" {
			cell = value.None
		} else if !isNumber || value.Str(cell) != text {
			cell = value.String(text)
		}
		tuple = append(tuple, cell)
	}
	return tuple
}

// ended gives a script with its last statement ended, by whatever a line of DELIMITER has chosen.
func ended(sql string) string {
	delimiter := ";"
	sql = regexp.MustCompile(`(?im)^[ \t]*delimiter[ \t]+[^\w\s]\S*[ \t\r]*$`).ReplaceAllStringFunc(strings.TrimPrefix(sql, "\ufeff"), func(line string) string {
		delimiter = strings.Fields(line)[1]
		return strings.TrimRight(line, " \t\r") // The client would take a CR for a part of it.
	})
	return sql + "\n" + delimiter + "\n"
}

// Query runs the user's own SQL.
func (s Server) Query(w system.Writer, database, sql string) (*value.Dict, error) {
	s.StartIn = database
	const counted = "pinch_rows_affected"
	rows, err := table(s.client(ended(sql) + "SELECT ROW_COUNT() AS " + counted).Run(w))
	if err != nil || len(rows) < 2 {
		return nil, err
	}
	if count := cells(rows[len(rows)-1])[0]; len(rows) == 2 && count != value.Value(value.Int(-1)) {
		return value.NewDict().Set("rows affected", count), nil
	}
	var columns, results value.Tuple
	for i, row := range rows[:len(rows)-2] {
		if i == 0 {
			columns = value.StringList(row...).Items
		} else {
			results = append(results, cells(row))
		}
	}
	return value.NewDict().Set("rows returned", value.Int(len(results))).Set("columns", columns).Set("results", results), nil
}

// ByColumn gives each of some rows as a dict.
func ByColumn(columns, rows value.Value) *value.List {
	records, names := value.NewList(), value.Items(columns)
	for _, row := range value.Items(rows) {
		record := value.NewDict()
		for i, cell := range value.Items(row) {
			record.Put(names[min(i, len(names)-1)], cell) // Several statements can give rows of several widths.
		}
		records.Append(record)
	}
	return records
}

// Records runs a statement that changes nothing, such as "SHOW PLUGINS", and gives each row as a dict.
func (s Server) Records(h *system.Host, query string) (*value.List, error) {
	rows, err := table(s.own(query).Query(h))
	if len(rows) == 0 {
		return value.NewList(), err
	}
	var typed value.Tuple
	for _, row := range rows[1:] {
		typed = append(typed, cells(row))
	}
	return ByColumn(value.StringList(rows[0]...), typed), err
}

// Variables gives what "SHOW STATUS" and its like do, as texts by name.
func (s Server) Variables(h *system.Host, query string) (*value.Dict, error) {
	rows, err := s.rows(h, query)
	all := value.NewDict()
	for _, row := range rows {
		all.Set(row[0], value.String(row[1]))
	}
	return all, err
}
