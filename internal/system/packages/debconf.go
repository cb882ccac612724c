package packages

import (
	"fmt"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// Answer is debconf's answer to one of a package's questions.
type Answer struct{ Package, Question, Type, Value string }

// Line spells the answer as debconf-set-selections reads it.
func (a Answer) Line() (string, error) {
	line := strings.Join([]string{a.Package, a.Question, a.Type}, " ")
	if len(strings.Fields(line)) != 3 || strings.ContainsAny(line+a.Value, "\n\r") {
		return "", fmt.Errorf("the debconf answer to %s must be one line, and its package, question and type one word each", a.Question)
	}
	return line + " " + a.Value + "\n", nil
}

const debconfFolder = "/var/cache/debconf/"

// SetAnswers stores answers, given one to a line. opts is the configuration.
func SetAnswers(w system.Writer, opts *value.Dict, lines string) error {
	patience, err := lockTimeout(opts)
	if err != nil {
		return err
	}
	return newApt(patience).feed(w, lines, "debconf-set-selections")
}

// Answers reads debconf's database, which spares installing debconf-utils.
// Only root can read the passwords.
func Answers(h *system.Host) ([]Answer, error) {
	type parsed = system.Parsed[[]map[string]string]
	files := system.Shared(h, func() *[3]parsed { return &[3]parsed{} })
	templates, err := files[0].Get(debconfFolder+"templates.dat", parseDebconf)
	if err != nil {
		return nil, err
	}
	questions, err := files[1].Get(debconfFolder+"config.dat", parseDebconf)
	passwords, _ := files[2].Get(debconfFolder+"passwords.dat", parseDebconf) // Other users go without.
	byName := map[string]map[string]string{}
	for _, template := range templates {
		byName[template["Name"]] = template
	}
	var answers []Answer
	for _, records := range [][]map[string]string{questions, passwords} {
		for _, q := range records {
			template := byName[q["Template"]]
			text, answered := q["Value"]
			if !answered {
				text = template["Default"]
			}
			for owner := range strings.SplitSeq(q["Owners"], ", ") {
				if kind := template["Type"]; kind != "text" && kind != "title" {
					answers = append(answers, Answer{owner, q["Name"], kind, text})
				}
			}
		}
	}
	return answers, err
}

func parseDebconf(data []byte) []map[string]string {
	var records []map[string]string
	for line := range strings.SplitSeq(string(data), "\n") {
		switch field, text, _ := strings.Cut(line, ":"); field {
		case "Name":
			records = append(records, map[string]string{})
			fallthrough
		case "Template", "Value", "Owners", "Type", "Default":
			if len(records) > 0 {
				records[len(records)-1][field] = strings.TrimPrefix(text, " ")
			}
		}
	}
	return records
}
