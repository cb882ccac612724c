package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/scenario"
)

func TestManualHasNoExampleThatIsNeverRun(t *testing.T) {
	var commands strings.Builder
	must(t, filepath.WalkDir("testdata", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".txtar") && !strings.Contains(path, "/slow/") {
			s, err := scenario.Load(path)
			must(t, err)
			for _, step := range s.Steps {
				commands.WriteString(step.Command)
			}
		}
		return err
	}))
	pages := []string{"README.md"}
	for guide := range strings.FieldsSeq("from-salt packer cloud-init bundles ci git nix ssh mine extensions") {
		pages = append(pages, "docs/"+guide+".md")
	}
	for _, page := range pages {
		examples, err := scenario.Examples(page)
		if must(t, err); len(examples) == 0 {
			t.Errorf("%s has no example", page)
		}
		for _, example := range examples {
			if !strings.Contains(commands.String(), example.Name) {
				t.Errorf("no scenario uses %s", example.Name)
			}
		}
	}
}

// The state of CONTRIBUTING.md is built into pinch through an overlay, and held to the contract.
func TestManualStateWorks(t *testing.T) {
	examples, err := scenario.Examples("CONTRIBUTING.md")
	must(t, err)
	modules, err := os.ReadFile("internal/cli/modules.go")
	must(t, err)
	const table = "func() []*state.Function{\n"
	wired := string(modules)
	if !strings.Contains(wired, "pinch/states/motd") { // A reader may have followed the page.
		wired = strings.NewReplacer("import (\n", "import (\n\"pinch/states/motd\"\n", table, table+string(examples[1].Data)).Replace(wired)
	}
	dir, replacements := t.TempDir(), map[string]string{}
	for path, text := range map[string]string{"states/motd/motd.go": string(examples[0].Data), "internal/cli/modules.go": wired} {
		replacements[path] = filepath.Join(dir, filepath.Base(path))
		must(t, os.WriteFile(replacements[path], []byte(text), 0o600))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replacements})
	must(t, err)
	must(t, os.WriteFile(dir+"/overlay.json", overlay, 0o600))
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-overlay", dir+"/overlay.json", "-o", dir+"/pinch", ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	must(t, os.WriteFile(dir+"/minion", []byte("root_dir: "+dir), 0o600))
	must(t, os.WriteFile(dir+"/motd", []byte("Hello\n"), 0o600))
	for _, run := range []struct{ test, comment, content string }{
		{"True", "will be added", "Hello\n"}, {"False", "Added the line", "Hello\nWelcome\n"}, {"False", "has the line", "Hello\nWelcome\n"},
	} {
		output, err := exec.Command(dir+"/pinch", "-c", dir, "state.single", "motd.present", "Welcome", "path="+dir+"/motd", "test="+run.test).CombinedOutput()
		if content, _ := os.ReadFile(dir + "/motd"); err != nil || !strings.Contains(string(output), run.comment) || string(content) != run.content {
			t.Fatalf("want %+v, got %v, %q and\n%s", run, err, content, output)
		}
	}
}
