// Package reference writes the reference pages from the declarations.
package reference

import (
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Pages returns each page under docs/reference, by its path there.
func Pages(states, functions call.Catalog, filters, tests, globals []call.Declaration) map[string]string {
	pages := map[string]string{
		"filters.md": page("Filters", filters),
		"tests.md":   page("Tests", tests),
		"globals.md": page("Global functions", globals),
	}
	pages["README.md"] = heading("Reference") +
		"\nIn templates: [filters](filters.md), [tests](tests.md), [global functions](globals.md).\n" +
		addModules(pages, "States", "states", states) + addModules(pages, "Execution functions", "functions", functions)
	return pages
}

func heading(title string) string {
	return "<!-- Generated from the declarations: go test ./internal/cli -update -->\n# " + title + "\n"
}

// addModules adds a page for each module, and returns their part of the index.
func addModules(pages map[string]string, title, folder string, catalog call.Catalog) string {
	index := "\n## " + title + "\n\n| Module | Functions |\n|---|---|\n"
	for _, module := range catalog.Modules() {
		var declarations []call.Declaration
		var names []string
		for _, name := range catalog.Names(module) {
			declaration, _ := catalog.Describe(name)
			declarations, names = append(declarations, declaration), append(names, strings.TrimPrefix(name, module+"."))
		}
		path := folder + "/" + module + ".md"
		pages[path] = page(title+": "+module, declarations)
		index += fmt.Sprintf("| [%s](%s) | %s |\n", module, path, strings.Join(names, ", "))
	}
	return index
}

func page(title string, declarations []call.Declaration) string {
	var b strings.Builder
	b.WriteString(heading(title))
	tables := map[string]string{}
	for _, d := range declarations {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", d.Name, d.Doc)
		switch table := arguments(d.Signature()); {
		case table == "", strings.HasPrefix(d.Doc, "Another name for"):
		case tables[table] != "" && strings.Count(table, "\n") > 8:
			fmt.Fprintf(&b, "\nIt takes the arguments of `%s`.\n", tables[table])
		default:
			tables[table] = d.Name
			b.WriteString(table)
		}
	}
	return b.String()
}

func arguments(signature *call.Signature) string {
	var rows, ignored, unsupported []string
	cell := strings.NewReplacer("|", `\|`, "\n", `\n`, "<", "&lt;").Replace
	for _, p := range signature.All() {
		name, fallback := "`"+p.Name+"`", "required"
		switch {
		case call.Is[call.Ignored](p):
			ignored = append(ignored, name)
			continue
		case call.Is[call.Unsupported](p):
			unsupported = append(unsupported, name)
			continue
		case p == signature.VarArgs:
			name, fallback = "more by position", ""
		case p == signature.VarKeywords:
			name, fallback = "more by name", ""
		case p.Default != nil:
			fallback = "`" + strings.ReplaceAll(value.Repr(p.Default), "|", `\|`) + "`"
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", name, fallback, cell(p.Doc)))
	}
	text := ""
	if len(rows) > 0 {
		text += "\n| Argument | Default | Meaning |\n|---|---|---|\n" + strings.Join(rows, "")
	}
	if len(ignored) > 0 {
		text += "\nAccepted, with no effect: " + strings.Join(ignored, ", ") + ".\n"
	}
	if len(unsupported) > 0 {
		text += "\nNot implemented, so any value but the default fails: " + strings.Join(unsupported, ", ") + ".\n"
	}
	return text
}
