package scenario

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Examples returns each fenced block of a page that names its language, as manual/PAGE/HEADING.LANGUAGE.
// Of several alike, the second is HEADING-2.LANGUAGE.
func Examples(page string) (examples []txtar.File, _ error) {
	text, err := os.ReadFile(page)
	folder, heading := "manual/"+strings.TrimSuffix(filepath.Base(page), ".md")+"/", ""
	for _, found := range regexp.MustCompile("(?ms)^#+ ([^\n]+)|^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
		if found[1] != "" {
			heading = strings.Join(regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(found[1]), -1), "-")
		}
		name := folder + heading + "." + found[2]
		for n := 2; slices.ContainsFunc(examples, func(earlier txtar.File) bool { return earlier.Name == name }); n++ {
			name = folder + heading + "-" + strconv.Itoa(n) + "." + found[2]
		}
		if found[2] != "" {
			examples = append(examples, txtar.File{Name: name, Data: []byte(found[3])})
		}
	}
	return examples, err
}

// addExamples takes pages by their paths in the project.
func (s *Scenario) addExamples(pages []string) error {
	for _, page := range pages {
		examples, err := Examples(filepath.Join(s.path[:strings.LastIndex(s.path, "/testdata/")], page))
		if err != nil {
			return err
		}
		s.Examples = append(s.Examples, examples...)
	}
	return nil
}
