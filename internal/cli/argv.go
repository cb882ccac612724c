package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/internal/words"
)

// flagsFirst rewrites the words as "--name=value ... -- arguments". Wrappers
// put flags after the function, and Salt accepts "-linfo" and unique prefixes.
func flagsFirst(flags []cli.Flag, argv []string) ([]string, error) {
	flags = append(slices.Clip(flags), cli.HelpFlag)
	var front, rest []string
	for i := 0; i < len(argv); i++ {
		word := argv[i]
		if word == "--" {
			rest = append(rest, argv[i+1:]...)
			break
		}
		if len(word) < 2 || word[0] != '-' || value.IsNumber(words.Value(word)) {
			rest = append(rest, word)
			continue
		}
		name, setting, hasSetting := strings.Cut(word, "=")
		if word[1] != '-' && len(word) > 2 {
			name, setting, hasSetting = word[:2], strings.TrimPrefix(word[2:], "="), true
		}
		flag, err := findFlag(flags, name)
		if err != nil {
			return nil, err
		}
		isToggle := !flag.(cli.DocGenerationFlag).TakesValue()
		switch {
		case isToggle && hasSetting:
			return nil, usageError("%s takes no value", name)
		case isToggle:
			setting = "true"
		case !hasSetting:
			// Taking "test=True" as the value would turn a dry run into a real one.
			if i++; i == len(argv) || isKeyword(argv[i]) && flag.Names()[0] != "ssh-option" || strings.HasPrefix(argv[i], "--") {
				return nil, usageError("%s needs a value", name)
			}
			setting = argv[i]
		}
		front = append(front, "--"+flag.Names()[0]+"="+setting)
	}
	return slices.Concat(front, []string{"--"}, rest), nil
}

func isKeyword(word string) bool {
	keyword, _ := words.CutKeyword(word)
	return keyword != ""
}

func findFlag(flags []cli.Flag, written string) (cli.Flag, error) {
	var begun []cli.Flag
	var spellings []string
	for _, flag := range flags {
		for _, name := range flag.Names() {
			spelling := "--" + name
			if len(name) == 1 {
				spelling = "-" + name
			}
			if spelling == written {
				return flag, nil
			}
			if strings.HasPrefix(spelling, written) && !slices.Contains(begun, flag) {
				begun = append(begun, flag)
			}
			spellings = append(spellings, spelling)
		}
	}
	if len(begun) == 1 {
		return begun[0], nil
	}
	if hint := diag.DidYouMean(written, spellings); hint != "" && len(written) > 2 {
		return nil, usageError("unknown flag %s; %s", written, hint)
	}
	return nil, usageError("unknown flag %s; --help lists them", written)
}
