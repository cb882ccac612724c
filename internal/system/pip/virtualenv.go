package pip

import (
	"cmp"
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Virtualenv holds the arguments that describe a virtual environment.
type Virtualenv struct {
	Program        string       `arg:"venv_bin=None" doc:"The program that makes it: virtualenv by default, or 'venv' for Python's own module."`
	SystemPackages bool         `arg:"system_site_packages=False" doc:"Let it see the system's packages."`
	Clear          bool         `arg:"clear=False" doc:"Empty one that exists."`
	Python         string       `arg:"python=None" doc:"Its interpreter."`
	SearchDirs     []string     `arg:"extra_search_dir=None" doc:"Folders with wheels of pip and setuptools."`
	NeverDownload  bool         `arg:"never_download=None" doc:"Do not download pip and setuptools."`
	Prompt         string       `arg:"prompt=None" doc:"Its name in a shell's prompt."`
	User           string       `arg:"user=None" doc:"The user to run as."`
	_              call.Ignored `arg:"distribute=False"`
}

// Create makes the environment at a path.
func (v Virtualenv) Create(w system.Writer, path string) (process.Result, error) {
	p := program.New(cmp.Or(v.Program, "virtualenv"), "virtualenv")
	switch filepath.Base(v.Program) {
	case "venv", "pyvenv":
		p = program.New(cmp.Or(v.Python, "python3"), "python3-venv", "-m", "venv")
	default:
		p = p.With(program.Options{}.Value("--python", v.Python).Value("--extra-search-dir", v.SearchDirs...).Switch("--never-download", v.NeverDownload)...)
	}
	options := program.Options{}.Switch("--system-site-packages", v.SystemPackages).Switch("--clear", v.Clear).Value("--prompt", v.Prompt)
	return p.As(v.User).With(options...).Run(w, "--", path)
}
