// Package nixconf reads and writes Nix's settings.
package nixconf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Settings has the text of each setting.
type Settings map[string]string

// Dir returns the folder of nix.conf.
func Dir() string { return cmp.Or(os.Getenv("NIX_CONF_DIR"), "/etc/nix") }

// Load returns Nix's defaults, under nix.conf, $NIX_CONFIG and then overrides.
// If conf is not nil, it stands in for the file.
func Load(h *system.Host, conf, overrides *value.Dict) (s Settings, err error) {
	s = Settings{
		"substituters":          "https://cache.nixos.org/",
		"trusted-public-keys":   "cache.nixos.org-1:6NCHdD59X431o0gWypbMrAURkbJ16ZPMQFGspcDShjY=",
		"netrc-file":            filepath.Join(Dir(), "netrc"),
		"ssl-cert-file":         os.Getenv("NIX_SSL_CERT_FILE"),
		"substitute":            "true",
		"require-sigs":          "true",
		"keep-derivations":      "true",
		"use-sqlite-wal":        "true",
		"fsync-metadata":        "true",
		"download-attempts":     "5",
		"gc-reserved-space":     "8388608",
		"http-connections":      "25",
		"max-substitution-jobs": "16",
	}
	if s.add(conf); conf == nil {
		err = s.include(h, filepath.Join(Dir(), "nix.conf"), true, 0)
	}
	if err == nil {
		err = s.parse(h, "NIX_CONFIG", os.Getenv("NIX_CONFIG"), 0)
	}
	if s.add(overrides); err == nil {
		err = s.check()
	}
	return s, err
}

// add takes "extra-NAME" after NAME, since the keys of a Nix set come sorted.
func (s Settings) add(given *value.Dict) {
	for _, extras := range []bool{false, true} {
		for key, v := range given.All() {
			if name := value.Str(key); strings.HasPrefix(name, "extra-") == extras {
				s.set(name, spell(v))
			}
		}
	}
}

const deepestInclude = 16

func (s Settings) include(h *system.Host, path string, optional bool, depth int) error {
	data, err := files.ReadFile(h, path)
	switch {
	case optional && files.IsAbsent(err):
		return nil
	case err != nil:
		return err
	case depth > deepestInclude:
		return fmt.Errorf("%s includes itself", path)
	}
	text := string(data)
	if source, err := diag.Decode(path, data); err == nil { // Nix takes any bytes in a comment.
		text = source.Text
	}
	return s.parse(h, path, text, depth)
}

func (s Settings) parse(h *system.Host, path, text string, depth int) error {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		name, setting, assigns := strings.Cut(line, "=")
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case len(words) == 2 && strings.TrimPrefix(words[0], "!") == "include":
			if !filepath.IsAbs(words[1]) {
				words[1] = filepath.Join(filepath.Dir(path), words[1])
			}
			if err := s.include(h, words[1], words[0] == "!include", depth+1); err != nil {
				return err
			}
		case assigns && len(strings.Fields(name)) == 1:
			s.set(strings.TrimSpace(name), strings.TrimSpace(setting))
		default:
			return fmt.Errorf("%s:%d: a line must be 'NAME = VALUE' or 'include FILE'", path, i+1)
		}
	}
	return nil
}

func (s Settings) set(name, text string) {
	name, extra := strings.CutPrefix(name, "extra-")
	switch name {
	case "binary-caches":
		name = "substituters"
	case "binary-cache-public-keys":
		name = "trusted-public-keys"
	case "build-use-substitutes":
		name = "substitute"
	case "binary-caches-parallel-connections":
		name = "http-connections"
	case "substitution-max-jobs":
		name = "max-substitution-jobs"
	case "gc-keep-outputs", "gc-keep-derivations":
		name = strings.TrimPrefix(name, "gc-")
	}
	if extra {
		text = s[name] + " " + text
	}
	s[name] = text
}

// check refuses a value that would otherwise pass for "false" or 0.
func (s Settings) check() error {
	for name := range strings.FieldsSeq(`substitute require-sigs keep-derivations keep-outputs use-sqlite-wal fsync-metadata
		fsync-store-paths sync-before-registering`) {
		if text, set := s[name]; set && !s.Bool(name) && !slices.Contains([]string{"false", "no", "0"}, text) {
			return fmt.Errorf("the Nix setting %s must be true or false, not %q", name, text)
		}
	}
	for _, name := range []string{"download-attempts", "http-connections", "max-substitution-jobs", "gc-reserved-space"} {
		if s.Int(name) < 0 {
			return fmt.Errorf("the Nix setting %s must be a number, not %q", name, s[name])
		}
	}
	return nil
}

// Bool returns a setting that is true or false.
func (s Settings) Bool(name string) bool { return IsTrue(s[name]) }

// IsTrue reports whether text is one of Nix's words for it.
func IsTrue(text string) bool { return slices.Contains([]string{"true", "yes", "1"}, text) }

// Int returns a setting that is a number, which may end in K, M, G or T, or else -1.
func (s Settings) Int(name string) int {
	digits, shift := s[name], 0
	for i, unit := range []string{"K", "M", "G", "T"} {
		if number, ok := strings.CutSuffix(strings.ToUpper(s[name]), unit); ok {
			digits, shift = number, 10*(i+1)
		}
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 || n > math.MaxInt>>shift {
		return -1
	}
	return n << shift
}

// List returns the words of a setting, each once.
func (s Settings) List(name string) (words []string) {
	for word := range strings.FieldsSeq(s[name]) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func spell(v value.Value) string {
	if truth, ok := v.(value.Bool); ok {
		return strconv.FormatBool(bool(truth))
	} else if value.IsNone(v) {
		return ""
	} else if _, ok := v.(*value.List); ok {
		return strings.Join(value.Strings(v), " ")
	}
	return strings.TrimSpace(value.Str(v))
}

// Format returns the text of a nix.conf.
func Format(given *value.Dict) (string, error) {
	lines := map[string]string{}
	for key, v := range given.All() {
		name, text := value.Str(key), spell(v)
		if _, nested := v.(*value.Dict); nested || name == "" || strings.ContainsAny(name, " \t\r\n#=") || strings.ContainsAny(text, "\r\n#") {
			return "", fmt.Errorf("nix.conf cannot hold the setting %q: a name is one word, and a value is one line with no '#'", name)
		}
		// "extra-NAME" adds to NAME only if it comes after it.
		lines[strings.Replace(name, "extra-", "~", 1)] = strings.TrimSpace(name+" = "+text) + "\n"
	}
	text := "# Written by havsorm.store_present.\n"
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		text += lines[key]
	}
	return text, nil
}
