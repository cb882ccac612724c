package main

import (
	"embed"
	"maps"
	"slices"
	"strings"
)

//go:embed scripts
var scripts embed.FS

const (
	// failureMark comes before the cause of a script's failure.
	failureMark = "pinch-failed:"
	// scriptFailure is the status of run.sh when it was not pinch that failed.
	scriptFailure = 99
)

// shellScript returns a script, after the settings of its variables.
func shellScript(name string, variables map[string]string) string {
	body, _ := scripts.ReadFile("scripts/" + name) // The names are constants.
	var text strings.Builder
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		text.WriteString(variable + "=" + quote(variables[variable]) + "\n")
	}
	return text.String() + string(body)
}

// flag is a truth value as the scripts read it.
func flag(set bool) string {
	if set {
		return "yes"
	}
	return ""
}
