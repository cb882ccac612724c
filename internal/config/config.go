// Package config reads Salt's minion configuration.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/limit"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// DefaultDir is the configuration folder unless -c or SALT_CONFIG_DIR names one.
const DefaultDir = "/etc/salt"

// Config is the configuration of this host.
type Config struct {
	// Opts holds every option, with defaults filled in.
	Opts *value.Dict
	// Given holds only the options that a file or a flag set.
	Given *value.Dict
	// Dir is the configuration folder.
	Dir string
	// CacheDir is where all stored state lives. It may not exist yet: whoever
	// first needs it creates it, private to the user.
	CacheDir string
	Limits   *limit.Set

	files []file
	flags *value.Dict
}

// file remembers where options came from, for errors.
type file struct {
	path    string
	options *value.Dict
	locator diag.Locator
}

// Load reads "minion" and its includes from a folder, "" for the usual one.
// flags are options from the command line, which win.
func Load(dir string, flags *value.Dict, log *diag.Log) (*Config, error) {
	c, err := open(dir)
	if err != nil {
		return nil, err
	}
	main := filepath.Join(c.Dir, "minion")
	if dir == "" {
		main = cmp.Or(os.Getenv("SALT_MINION_CONFIG"), main)
	}
	if c.Given, err = c.read(main, "minion.d/*.conf", log, 0); err != nil {
		return nil, err
	}
	if flags.Has("proxyid") {
		if main, err = c.readProxy(flags.Text("proxyid"), log); err != nil {
			return nil, err
		}
	}
	return c, c.finish(defaults(), flags, main, log)
}

// With returns the configuration with the options of one more file, which win over all.
func (c *Config) With(path string, log *diag.Log) (*Config, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	other := *c
	other.Given, other.files = c.Given.DeepCopy(), slices.Clone(c.files)
	options, err := other.read(path, "minion.d/*.conf", log, 0)
	if err != nil {
		return nil, err
	}
	return &other, other.finish(defaults(), c.flags.Clone().Update(options), path, log)
}

func open(named string) (*Config, error) {
	dir, err := filepath.Abs(cmp.Or(named, os.Getenv("SALT_CONFIG_DIR"), DefaultDir))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); named != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("the configuration folder %s is not a folder; -c names the folder that holds 'minion'", dir)
	}
	return &Config{Dir: dir}, nil
}

// finish lays what was given, and then the flags, over the defaults.
func (c *Config) finish(defaults, flags *value.Dict, main string, log *diag.Log) error {
	c.flags = flags
	c.Opts = defaults.Update(c.Given.Update(flags)).Set("config_dir", value.String(c.Dir)).Set("conf_file", value.String(main))
	if err := c.check(log); err != nil {
		return err
	}
	c.resolvePaths()
	return c.resolveID()
}

// ReadDict reads a YAML file that holds a dictionary. A missing file is empty.
func ReadDict(path string, log *diag.Log) (*value.Dict, diag.Locator, error) {
	source, err := diag.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	loaded, err := yaml.Load(source, log)
	dict, ok := loaded.(*value.Dict)
	if err == nil && !ok && !value.IsNone(loaded) {
		err = diag.Errorf(source.At(0), "the file must hold lines of the form 'name: value', and it is one %s", loaded.TypeName())
	}
	return dict.Clone(), yaml.NewLocator(source), err
}

const deepestInclude = 20

// read returns a file's options, under those of the files that it includes.
func (c *Config) read(path, defaultInclude string, log *diag.Log, depth int) (*value.Dict, error) {
	if depth > deepestInclude {
		return nil, fmt.Errorf("%s: the configuration includes itself", path)
	}
	options, locator, err := ReadDict(path, log)
	if err != nil {
		return nil, err
	}
	c.files = append(c.files, file{path, options.Clone(), locator})
	patterns := value.Strings(options.Get("include"))
	if depth == 0 {
		patterns = append([]string{cmp.Or(options.Text("default_include"), defaultInclude)}, patterns...)
	}
	included := value.NewDict()
	for _, pattern := range patterns {
		if pattern = expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(filepath.Dir(path), pattern)
		}
		for _, name := range expandGlob(pattern) {
			more, err := c.read(name, "", log, depth+1)
			if err != nil {
				return nil, err
			}
			nested.Update(included, more, true)
		}
	}
	return options.Update(included), nil
}

// expandGlob leaves out hidden files, such as an editor's, as a shell does.
func expandGlob(pattern string) []string {
	if !glob.IsPattern(pattern) {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(pattern) // A malformed pattern matches nothing.
	var visible []string
	for _, match := range matches {
		if !strings.HasPrefix(filepath.Base(match), ".") || strings.HasPrefix(filepath.Base(pattern), ".") {
			visible = append(visible, match)
		}
	}
	return visible
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && os.Getenv("HOME") != "" {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

// Files returns the paths of the files that were read, or looked for.
func (c *Config) Files() (paths []string) {
	for _, f := range c.files {
		paths = append(paths, f.path)
	}
	return paths
}

// Overlay puts options over those of the files, and under those of the flags.
func (c *Config) Overlay(options, flags *value.Dict) error {
	for name, option := range options.All() {
		if !flags.Contains(name) {
			c.Given.Put(name, option)
			c.Opts.Put(name, option)
		}
	}
	return c.check(nil) // Load has given the warnings.
}

// Pos returns where an option was last set, or nowhere.
func (c *Config) Pos(path ...string) diag.Pos {
	pos := diag.Pos{}
	for _, f := range c.files {
		if f.options.Has(path[0]) {
			pos = f.locator.Locate(path...)
		}
	}
	return pos
}

// resolvePaths puts pinch's own files under root_dir, and expands the roots.
func (c *Config) resolvePaths() {
	root, _ := filepath.Abs(expandHome(cmp.Or(c.Opts.Text("root_dir"), "/"))) // Load has already needed the working directory.
	c.Opts.Set("root_dir", value.String(root))
	for _, name := range []string{"cachedir", "pki_dir", "sock_dir", "extension_modules", "log_file", "pidfile"} {
		if path := expandHome(c.Opts.Text(name)); path != root && !strings.HasPrefix(path, root+"/") {
			c.Opts.Set(name, value.String(filepath.Join(root, path)))
		}
	}
	c.CacheDir = c.Opts.Text("cachedir")
	if !canCreate(c.CacheDir) {
		c.CacheDir = cmp.Or(userCache(), c.CacheDir)
		c.Opts.Set("cachedir", value.String(c.CacheDir))
	}
	for _, name := range []string{"file_roots", "pillar_roots"} {
		roots := value.NewDict()
		for env, patterns := range c.Opts.Dict(name).All() {
			var folders []string
			for _, pattern := range value.Strings(patterns) {
				folders = append(folders, expandGlob(expandHome(pattern))...)
			}
			roots.Set(value.Str(env), value.StringList(folders...))
		}
		c.Opts.Set(name, roots)
	}
}

// RootDir returns the folder under which pinch keeps its own files.
func (c *Config) RootDir() string { return c.Opts.Text("root_dir") }

// Saltenv returns the environment of a salt:// URL that names none.
func (c *Config) Saltenv() string { return cmp.Or(c.Opts.Text("saltenv"), "base") }
