package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The variables through which the built-in steps learn their setting.
const (
	onHostVariable = "SCENARIO_ON_HOST"
	isSaltVariable = "SCENARIO_IS_SALT"
)

const minionConfig = `id: testhost
file_client: local
root_dir: $WORK/root
file_roots: {base: [$WORK/salt]}
pillar_roots: {base: [$WORK/pillar]}
pillar_mask_output: false
enable_fqdns_grains: false
`

const saltCallWrapper = `#!/bin/sh
exec "$SALT_CALL" -c "$WORK" "$@"
`

// stage is the temporary folder of one performance.
type stage struct {
	dir string
	env []string
	// groups are the process groups of the steps so far.
	groups []int
}

func (st *stage) work() string { return filepath.Join(st.dir, "work") }

func newStage(s *Scenario, cast Cast) (*stage, error) {
	dir, err := os.MkdirTemp("", "scenario")
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	st := &stage{dir: dir}
	st.env = []string{
		"PATH=" + dir + "/bin:" + os.Getenv("PATH"), "WORK=" + st.work(), "TMPDIR=" + dir + "/tmp", "LANG=C.UTF-8",
		"SALT_CALL=" + dir + "/program/salt-call", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
	if s.OnHost {
		st.env = append(st.env, onHostVariable+"=1", "HOME=/root", "USER=root", "LOGNAME=root", "GROUP=root")
	} else {
		st.env = append(st.env, "HOME="+dir+"/home", "TZ=UTC")
	}
	if cast.IsSalt {
		st.env = append(st.env, isSaltVariable+"=1")
	}
	if err := errors.Join(st.makeFolders(), st.addPrograms(cast), st.addFiles(s)); err != nil {
		st.strike()
		return nil, err
	}
	return st, nil
}

func (st *stage) makeFolders() (err error) {
	for _, name := range []string{"program", "home", "tmp", "work/salt", "work/pillar", "work/root"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(st.dir, name), 0o755))
	}
	return errors.Join(err, os.Chmod(st.dir, 0o755), os.Chmod(st.dir+"/tmp", 0o777|fs.ModeSticky))
}

func (st *stage) addPrograms(cast Cast) error {
	bin := st.dir + "/bin/"
	err := errors.Join(
		os.CopyFS(bin, os.DirFS(cast.fixtures())),
		os.WriteFile(bin+"salt-call", []byte(saltCallWrapper), 0o755),
		os.Symlink(cast.Program, st.dir+"/program/salt-call"),
	)
	for name := range builtins() {
		err = errors.Join(err, os.Symlink(cast.Tool, bin+name))
	}
	if !cast.IsSalt {
		err = errors.Join(err, os.Symlink(cast.Program, bin+"pinch"))
	}
	return err
}

func (c Cast) fixtures() string { return filepath.Join(c.Project, "testdata", "bin") }

func (st *stage) addFiles(s *Scenario) error {
	err := st.addFile("minion", minionConfig)
	for _, file := range slices.Concat(s.Files, s.Examples) {
		err = errors.Join(err, st.addFile(file.Name, string(file.Data)))
	}
	return err
}

func (st *stage) addFile(name, content string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the file %s is outside the work folder", name)
	}
	path, mode := filepath.Join(st.work(), name), fs.FileMode(0o644)
	if strings.HasPrefix(name, "programs/") {
		path, mode = filepath.Join(st.dir, "bin", filepath.Base(name)), 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.ReplaceAll(content, "$WORK", st.work())), mode)
}

// strike ends what the steps left running, and removes the folder as far as it can.
func (st *stage) strike() {
	for _, group := range st.groups {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
	_ = filepath.WalkDir(st.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(st.dir)
}
