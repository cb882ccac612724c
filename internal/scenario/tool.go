package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// builtins are the steps that the tool provides, by the name it is called under.
func builtins() map[string]func(out io.Writer, args []string) error {
	return map[string]func(io.Writer, []string) error{"apply": apply, "contract": contract, "tree": tree}
}

// exitCode is the error of a step that has printed all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Main is the program in cmd/scenario. It returns the exit code.
func Main(argv []string) int {
	var err error
	switch builtin := builtins()[filepath.Base(argv[0])]; {
	case builtin != nil:
		err = builtin(os.Stdout, argv[1:])
	case len(argv) == 2 && argv[1] == "play":
		err = serve(os.Stdin, os.Stdout)
	case len(argv) >= 5 && argv[1] == "record":
		err = record(argv[3], Cast{Project: argv[2], Tool: argv[0], Program: argv[4], IsSalt: true}, argv[5:])
	default:
		err = errors.New("usage: scenario record PROJECT FILE SALT_CALL [HOST OPTION]")
	}
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(argv[0]), err)
	return 125
}

type request struct {
	Scenario *Scenario
	Cast     Cast
}

func serve(in io.Reader, out io.Writer) error {
	var r request
	if err := json.NewDecoder(in).Decode(&r); err != nil {
		return err
	}
	performance, err := play(r.Scenario, r.Cast)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(performance)
}

// Perform plays a scenario in a child process. That is on a throwaway host if
// the scenario needs one, and always for Salt.
func Perform(s *Scenario, cast Cast, hostOptions ...string) (*Performance, error) {
	argv := []string{cast.Tool, "play"}
	if s.OnHost || cast.IsSalt {
		host := []string{filepath.Join(cast.Project, "scripts", "host"), "--bind", filepath.Dir(cast.Tool), "--bind", cast.fixtures()}
		if !s.OnHost {
			host = append(host, "--this-machine")
		}
		argv = slices.Concat(host, s.HostOptions, hostOptions, argv)
	}
	input, err := json.Marshal(request{s, cast})
	if err != nil {
		return nil, err
	}
	var log bytes.Buffer
	child := exec.Command(argv[0], argv[1:]...)
	child.Stdin, child.Stderr = bytes.NewReader(input), &log
	output, err := child.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot play %s: %w\n%s", s.path, err, &log)
	}
	performance := &Performance{}
	return performance, json.Unmarshal(output, performance)
}

func record(path string, cast Cast, hostOptions []string) error {
	s, err := Load(path)
	if err != nil {
		return err
	}
	performance, err := Perform(s, cast, hostOptions...)
	if err != nil {
		return err
	}
	for i, step := range s.Steps {
		outcome := performance.Outcomes[i]
		if !step.Own {
			step.Output = performance.General(outcome.Output)
		}
		if outcome.Stderr != "" {
			fmt.Fprintf(os.Stderr, "standard error of %s%.1000s\n", step.Command, outcome.Stderr)
		}
	}
	return s.Save()
}
