package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pinch/internal/scenario"
)

// exempt gives the states, or whole modules, that the contract cannot hold, with the reason.
func exempt() map[string]string {
	const checks, noHost = "it only checks", "it changes nothing on this host"
	return map[string]string{
		"file.exists": checks, "file.missing": checks, "grains.exists": checks,
		"file.accumulated": noHost, "test": noHost, "event": noHost, "salt": noHost, "stateconf": noHost,
		"module.wait": "it acts only when watched", "cmd.wait": "it acts only when watched",
		"saltutil": "a run syncs the tree's modules by itself",
	}
}

func TestEveryStateIsHeldToTheContract(t *testing.T) {
	held := changedUnderContract(t)
	states, _ := catalogs()
	for _, module := range states.Modules() {
		for _, name := range states.Names(module) {
			declaration, _ := states.Describe(name)
			isAlias := strings.HasPrefix(declaration.Doc, "Another name for")
			if !held[name] && !isAlias && exempt()[name] == "" && exempt()[module] == "" {
				t.Errorf("no contract step in testdata changes anything with %s", name)
			}
		}
	}
}

// changedUnderContract finds the states that are pending, or have changes, in the output of a contract step.
func changedUnderContract(t *testing.T) map[string]bool {
	paths, err := filepath.Glob("../../testdata/*/*/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	changed := regexp.MustCompile(`(?m)^  (\w+)_\|-.*_\|-(\w+): (?:None$|True\n(?:    \|.*\n)*    [^|\s])`)
	held := map[string]bool{}
	for _, path := range paths {
		s, err := scenario.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range s.Steps {
			for _, match := range changed.FindAllStringSubmatch(step.Output, -1) {
				name := match[1] + "." + match[2]
				held[name] = held[name] || strings.Contains(step.Command, "contract ")
			}
		}
	}
	return held
}
