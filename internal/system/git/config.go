package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Configuration returns the repository whose settings are meant, or with global one that stands for the user's.
func (a As) Configuration(dir string, global bool) (Repo, error) {
	if global {
		return a.At(""), nil
	}
	if dir == "" {
		return Repo{}, errors.New("name a repository, or set 'global'")
	}
	return a.At(dir), nil
}

// Config returns the values of each key that matches a pattern, in the order of the file. An empty valuePattern takes any value.
func (r Repo) Config(h *system.Host, key, valuePattern string) (keys []string, values map[string][]string, err error) {
	listed, err := r.Ask(h, "config", r.scope(), "--null", "--get-regexp", "--", key, valuePattern)
	keys, values = parseConfig(listed)
	return keys, values, err
}

// parseConfig reads what "git config --null" lists.
func parseConfig(listed string) (keys []string, values map[string][]string) {
	values = map[string][]string{}
	for record := range strings.SplitSeq(listed, "\x00") {
		if key, text, _ := strings.Cut(record, "\n"); key != "" {
			if values[key] == nil {
				keys = append(keys, key)
			}
			values[key] = append(values[key], text)
		}
	}
	return keys, values
}

// Values returns the values of one key.
func (r Repo) Values(h *system.Host, key string) ([]string, error) {
	listed, err := r.Ask(h, "config", r.scope(), "--null", "--get-all", "--", key)
	values := strings.Split(listed, "\x00")
	return values[:len(values)-1], err
}

// scope returns the option of "git config" for r.
func (r Repo) scope() string {
	if r.Dir == "" {
		return "--global"
	}
	return "--local"
}

// SetValues gives a key these values, or with add these too.
func (r Repo) SetValues(w system.Writer, key string, values []string, add bool) error {
	for i, text := range values {
		how := "--add"
		if i == 0 && !add {
			how = "--replace-all"
		}
		if _, err := r.Run(w, "config", r.scope(), how, "--", key, text); err != nil {
			return err
		}
	}
	return nil
}

// Unset removes the value of a key that matches a pattern, which may be empty. Several need all.
func (r Repo) Unset(w system.Writer, key, valuePattern string, all bool) error {
	how := "--unset"
	if all {
		how = "--unset-all"
	}
	defer w.Changed()
	result, err := r.execute(w.Host(), slices.Concat([]string{"config", r.scope(), how, "--", key}, program.When(valuePattern != "", valuePattern)))
	const notExactlyOne = 5
	switch {
	case err != nil || result.Code != notExactlyOne:
		_, err = process.Output(result, err)
		return err
	case result.Stderr != "":
		return fmt.Errorf("Multiple values exist for key '%s': set 'all' to remove them", key)
	case valuePattern != "":
		return fmt.Errorf("Key '%s' has no value that matches '%s'", key, valuePattern)
	}
	return fmt.Errorf("Key '%s' does not exist", key)
}
