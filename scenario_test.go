package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"pinch/internal/scenario"
)

var (
	update = flag.Bool("update", false, `store the output of the scenarios' "!" commands`)
	hosts  = flag.Bool("hosts", false, "run the scenarios that need root and a throwaway host")
)

func TestScenarios(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	playAll(t, "testdata/scenarios", build(t, slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})))
}

func TestHosts(t *testing.T) {
	if !*hosts {
		t.Skip("scripts/test-hosts runs these")
	}
	playAll(t, "testdata/hosts", build(t, false))
}

// build puts pinch and the scenario tool where any user can run them.
func build(t *testing.T, race bool) scenario.Cast {
	// go test reuses a result until its own binary changes, so the linker must keep the program in it.
	t.Logf("building the program whose main is at %p", main)
	project, err := os.Getwd()
	must(t, err)
	dir, err := os.MkdirTemp("", "pinch") //nolint:usetesting // Only its owner can enter a t.TempDir.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	cast := scenario.Cast{Project: project, Tool: dir + "/scenario", Program: dir + "/pinch"}
	compile := func(cgo string, args ...string) {
		command := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-w"}, args...)...)
		command.Env = append(os.Environ(), "CGO_ENABLED="+cgo)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go build: %v\n%s", err, output)
		}
	}
	compile("0", "-o", cast.Tool, "./internal/scenario/cmd/scenario")
	if race {
		compile("1", "-race", "-o", cast.Program, ".")
	} else {
		compile("0", "-o", cast.Program, ".")
	}
	for _, path := range []string{dir, cast.Tool, cast.Program} {
		must(t, os.Chmod(path, 0o755))
	}
	return cast
}

func playAll(t *testing.T, dir string, cast scenario.Cast) {
	must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(path, dir+"/"), ".txtar"); ok {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				playOne(t, path, cast)
			})
		}
		return err
	}))
}

func playOne(t *testing.T, path string, cast scenario.Cast) {
	s, err := scenario.Load(path)
	must(t, err)
	for _, program := range s.Needs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
			t.Skip(err)
		}
	}
	check(t, path, s, cast)
	for _, suite := range s.OtherSuites {
		t.Run(suite, func(t *testing.T) {
			s.HostOptions = append(s.HostOptions, "--suite", suite)
			check(t, path, s, cast)
		})
	}
}

func check(t *testing.T, path string, s *scenario.Scenario, cast scenario.Cast) {
	performance, err := scenario.Perform(s, cast)
	must(t, err)
	for i, step := range s.Steps {
		outcome := performance.Outcomes[i]
		want, got := performance.Particular(step.Output), performance.Particular(outcome.Output)
		switch {
		case strings.Contains(outcome.Stderr, "WARNING: DATA RACE"), strings.Contains(outcome.Stderr, "\ngoroutine "):
			t.Errorf("%s:%d: %scrashed:\n%s", path, step.Line, step.Command, outcome.Stderr)
		case want == got:
		case step.Own && *update:
			step.Output = performance.General(outcome.Output)
			must(t, s.Save())
		default:
			t.Errorf("%s:%d: %s%s%s", path, step.Line, step.Command, diff.Diff("want", []byte(want), "got", []byte(got)), outcome.Stderr)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
