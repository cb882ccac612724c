package roster

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/internal/words"
)

func (v *inventory) readINI(source *diag.Source) error {
	group, kind := "ungrouped", ""
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text), "\n") {
		line = strings.TrimSpace(line)
		bare, _, _ := strings.Cut(line, " #")
		bare = strings.TrimSpace(bare)
		var err error
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case bare[0] == '[' && strings.HasSuffix(bare, "]"):
			if group, kind, _ = strings.Cut(bare[1:len(bare)-1], ":"); kind != "" && kind != "vars" && kind != "children" {
				err = fmt.Errorf("a section is [NAME], [NAME:vars] or [NAME:children], not %s", bare)
			}
		case kind == "children":
			v.groupIn[bare] = append(v.groupIn[bare], group)
		case kind == "vars":
			err = assign(varsOf(v.groups, group), line)
		default:
			err = v.readHostLine(group, line)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", source.Name, i+1, err) // An excerpt could show a password.
		}
	}
	return nil
}

func (v *inventory) readHostLine(group, line string) error {
	all, err := words.Split(line)
	if err != nil || len(all) == 0 {
		return errors.New("a quote is not closed")
	}
	vars := value.NewDict()
	for _, word := range all[1:] {
		if strings.HasPrefix(word, "#") {
			break
		}
		if err := assign(vars, word); err != nil {
			return err
		}
	}
	return v.addHost(group, all[0], vars)
}

func assign(vars *value.Dict, text string) error {
	name, setting, found := strings.Cut(text, "=")
	if !found {
		return errors.New("expected name=value")
	}
	setting = strings.TrimSpace(setting)
	if last := len(setting) - 1; last > 0 && setting[0] == setting[last] && strings.ContainsAny(setting[:1], `"'`) {
		setting = setting[1:last]
	}
	vars.Set(strings.TrimSpace(name), value.String(setting))
	return nil
}

// expandRanges spells out web[01:03], db-[a:c] and node[0:10:2].
func expandRanges(pattern string) (names []string, err error) {
	before, rest, _ := strings.Cut(pattern, "[")
	inside, after, closed := strings.Cut(rest, "]")
	if !closed {
		return []string{pattern}, nil
	}
	bounds := append(strings.Split(inside, ":"), "1", "")
	first, errFirst := strconv.Atoi(bounds[0])
	last, errLast := strconv.Atoi(bounds[1])
	step, _ := strconv.Atoi(bounds[2])
	format := "%0" + strconv.Itoa(len(bounds[0])) + "d"
	if errFirst != nil && errLast != nil && len(bounds[0]) == 1 && len(bounds[1]) == 1 {
		first, last, format, errFirst, errLast = int(bounds[0][0]), int(bounds[1][0]), "%c", nil, nil
	}
	tails, err := expandRanges(after)
	const most = 1 << mostAddressBits
	if errors.Join(err, errFirst, errLast) != nil || step < 1 || step > most || first < 0 || last < first || last-first >= most/len(tails) {
		return nil, fmt.Errorf("'%s' has a range that is malformed, or of more than 65,536 hosts", pattern)
	}
	for offset := 0; offset <= last-first; offset += step {
		for _, tail := range tails {
			names = append(names, before+fmt.Sprintf(format, first+offset)+tail)
		}
	}
	return names, nil
}
