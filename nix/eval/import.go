package eval

import (
	"errors"
	"io/fs"
	"path"
	"syscall"

	"pinch/internal/diag"
)

// Provide makes a file appear to the evaluation that Files does not have.
func (ev *Evaluator) Provide(file Path, content string) { ev.texts[string(file)] = content }

// IsAbsent reports whether a file system's error means that a path is not there.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// CheckFile fails if reading a path did.
func (ev *Evaluator) CheckFile(file Path, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, fs.ErrNotExist) {
		panic(ev.Errorf("path '%s' does not exist", file))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	panic(ev.Errorf("cannot read '%s': %w", file, err))
}

// ReadFile returns the content of a file.
func (ev *Evaluator) ReadFile(file Path) string {
	if content, ok := ev.texts[string(file)]; ok {
		return content
	}
	content, err := ev.Files.ReadFile(string(file))
	ev.CheckFile(file, err)
	return content
}

// Lstat is that of Files, and also knows what was provided.
func (ev *Evaluator) Lstat(file Path) (fs.FileMode, error) {
	if _, ok := ev.texts[string(file)]; ok {
		return 0, nil
	}
	return ev.Files.Lstat(string(file))
}

const mostSymlinks = 64

// SourceFile returns the file that importing a path reads. It follows symlinks,
// so that relative paths start where the file really is.
func (ev *Evaluator) SourceFile(file Path) Path {
	for range mostSymlinks {
		mode, err := ev.Lstat(file)
		ev.CheckFile(file, err)
		if mode.IsDir() {
			return Path(path.Join(string(file), "default.nix"))
		}
		if mode.Type() != fs.ModeSymlink {
			return file
		}
		target, err := ev.Files.Readlink(string(file))
		ev.CheckFile(file, err)
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(string(file)), target)
		}
		file = Path(path.Clean(target))
	}
	panic(ev.Errorf("cannot read '%s': %w", file, syscall.ELOOP))
}

// Load reads a source file.
func (ev *Evaluator) Load(file Path) *Unit {
	source := &diag.Source{Name: string(file), Text: ev.ReadFile(file)}
	if ev.Decode != nil {
		source = ev.Decode(source.Name, source.Text)
	}
	return &Unit{Source: source, File: file, Dir: Path(path.Dir(string(file)))}
}

// Import returns the value of a file, which is evaluated once.
func (ev *Evaluator) Import(named Path) Value {
	if ev.imports[named] == nil {
		file := ev.SourceFile(named)
		if ev.imports[file] == nil {
			ev.imports[file] = &Thunk{code: ev.compile(ev.Load(file), nil)}
		}
		ev.imports[named] = ev.imports[file]
	}
	return ev.Force(ev.imports[named])
}

// ImportWith evaluates a file afresh, with more variables.
func (ev *Evaluator) ImportWith(variables *Attrs, named Path) Value {
	e := newEnv(nil, len(variables.Items))
	for i, attr := range variables.Items {
		e.slots[i] = attr.Value
	}
	return ev.compile(ev.Load(ev.SourceFile(named)), &scope{names: *variables})(e)
}
