package archives

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/words"
)

// Options choose members, and say how to extract them.
type Options struct {
	// Strip drops this many leading folders of each name, and Flatten all of them.
	Strip   int
	Flatten bool
	// Only and Exclude are patterns, and Skip exact names.
	Only, Exclude, Skip []string
	// KeepOld leaves existing files as they are.
	KeepOld bool
	// KeepNewer does so for those that are no older than the archive's.
	KeepNewer bool
	// KeepFolders leaves the owner, mode and time of existing folders as they are.
	KeepFolders bool
	// KeepFolderLinks takes a symlink to a folder for that folder.
	KeepFolderLinks bool
	// Anchored makes Exclude match only from the start of a name.
	Anchored bool
	// NoOwner, NoModes and NoTimes ignore those of the archive; Masked applies the umask to its modes.
	NoOwner, NoModes, NoTimes, Masked bool
	NumericOwner                      bool

	// Top, if set, is the folder under which all must lie.
	Top string

	renames []func(string) string
}

// ParseTarOptions reads options of the tar program that bear on the extraction of a file.
func ParseTarOptions(text, file string) (o Options, err error) {
	args, err := words.Split(text)
	for i := 0; i < len(args) && err == nil; i++ {
		name, argument, hasArgument := strings.Cut(args[i], "=")
		switch name {
		case "--strip-components", "--strip-component", "--strip", "--exclude", "--transform", "--xform", "--owner", "--group", "--warning",
			"-I", "--use-compress-program":
			if !hasArgument && i+1 < len(args) {
				i++
				argument = args[i]
			}
			err = o.setValue(name, argument)
		case "--one-top-level":
			err = o.setTop(argument, file)
		default:
			switch {
			case strings.HasPrefix(name, "--"):
				err = o.setFlag(name)
			case strings.HasPrefix(name, "-") || i == 0 && !strings.ContainsAny(name, "/.*"):
				err = o.setLetters(strings.TrimPrefix(name, "-"))
			default:
				o.Only = append(o.Only, args[i])
			}
		}
	}
	return o, err
}

func (o *Options) setValue(name, argument string) (err error) {
	switch name {
	case "--exclude":
		o.Exclude = append(o.Exclude, argument)
	case "--transform", "--xform":
		err = o.addRename(argument)
	case "-I", "--use-compress-program":
		if !slices.Contains(strings.Fields("gzip pigz bzip2 pbzip2 lbzip2 xz pixz lzma zstd pzstd unzstd"), path.Base(argument)) {
			err = fmt.Errorf("pinch decompresses gzip, bzip2, xz and zstd itself, and does not run '%s'", argument)
		}
	case "--owner", "--group", "--warning": // They have no effect on what tar extracts.
	default:
		if o.Strip, err = strconv.Atoi(argument); err != nil || o.Strip < 0 {
			err = fmt.Errorf("%s needs a number, not '%s'", name, argument)
		}
	}
	return err
}

// setTop takes a folder, or else the file's name without its suffixes.
func (o *Options) setTop(folder, file string) error {
	if folder == "" {
		stem := regexp.MustCompile(`^(.+?)(\.tar)?\.(tar|t?gz|taz|bz2|tbz2?|tz2|lzma|tlz|t?xz|t?zst)$`).FindStringSubmatch(path.Base(file))
		if stem == nil {
			return fmt.Errorf("the name %s suggests no folder; write --one-top-level=NAME", path.Base(file))
		}
		folder = stem[1]
	}
	if o.Top = path.Clean(folder); !filepath.IsLocal(o.Top) {
		return fmt.Errorf("--one-top-level=%s leads outside the target folder", folder)
	}
	return nil
}

func (o *Options) setLetters(letters string) error {
	for _, letter := range letters {
		if err := o.setFlag("-" + string(letter)); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) setFlag(name string) error {
	switch name {
	case "-o", "--no-same-owner":
		o.NoOwner = true
	case "--same-owner":
		o.NoOwner = false
	case "--numeric-owner":
		o.NumericOwner = true
	case "--no-same-permissions":
		o.Masked = true
	case "-p", "--same-permissions", "--preserve-permissions":
		o.Masked = false
	case "-m", "--touch":
		o.NoTimes = true
	case "-k", "--keep-old-files", "--skip-old-files":
		o.KeepOld = true
	case "--keep-newer-files":
		o.KeepNewer = true
	case "--no-overwrite-dir":
		o.KeepFolders = true
	case "--keep-directory-symlink":
		o.KeepFolderLinks = true
	case "--anchored", "--no-anchored":
		o.Anchored = name == "--anchored"
	case "-x", "-v", "-f", "-z", "-j", "-J", "-a", "-U", "--extract", "--get", "--verbose", "--gzip", "--gunzip", "--ungzip", "--bzip2", "--xz",
		"--lzma", "--zstd", "--auto-compress", "--wildcards", "--overwrite", "--unlink-first", "--no-xattrs", "--no-acls", "--no-selinux":
	default:
		return fmt.Errorf("pinch does not implement the tar option '%s'", name)
	}
	return nil
}

// addRename reads sed's s/pattern/replacement/flags.
func (o *Options) addRename(expression string) error {
	var parts []string
	if len(expression) > 2 && expression[0] == 's' {
		parts = strings.Split(expression[2:], expression[1:2])
	}
	if len(parts) != 3 || strings.Trim(parts[2], "gx") != "" {
		return fmt.Errorf("pinch does not implement the tar transformation '%s'", expression)
	}
	if !strings.Contains(parts[2], "x") {
		parts[0] = strings.NewReplacer(`\\`, `\\`, `\(`, "(", `\)`, ")", `\+`, "+", `\?`, "?", `\|`, "|", `\{`, "{", `\}`, "}",
			"(", `\(`, ")", `\)`, "+", `\+`, "?", `\?`, "|", `\|`, "{", `\{`, "}", `\}`).Replace(parts[0])
	}
	pattern, err := regexp.Compile(parts[0])
	if err != nil {
		return err
	}
	pattern.Longest()
	template := strings.NewReplacer("$", "$$", `\&`, "&", "&", "${0}").Replace(parts[1])
	template = regexp.MustCompile(`\\(\d)`).ReplaceAllString(template, "$${$1}")
	o.renames = append(o.renames, func(name string) string {
		match := pattern.FindStringSubmatchIndex(name)
		if match == nil || strings.Contains(parts[2], "g") {
			return pattern.ReplaceAllString(name, template)
		}
		return name[:match[0]] + string(pattern.ExpandString(nil, template, name, match)) + name[match[1]:]
	})
	return nil
}

// ParseUnzipOptions reads options of the unzip program.
func ParseUnzipOptions(text string) (o Options, err error) {
	for _, letter := range text {
		switch letter {
		case 'j':
			o.Flatten = true
		case 'n':
			o.KeepOld = true
		case '-', ' ', 'o', 'q':
		default:
			return o, fmt.Errorf("pinch does not implement the unzip options '%s'", text)
		}
	}
	return o, nil
}
