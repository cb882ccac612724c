package file

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

func (a *findArgs) conditions(c *minion.Context) (conditions []condition, err error) {
	add := func(argument string, holds condition) {
		if argument != "" {
			conditions = append(conditions, holds)
		}
	}
	simple := func(argument string, holds func(files.Entry) bool) {
		add(argument, func(e files.Entry) (bool, error) { return holds(e), nil })
	}
	among := func(list string, name value.Value, id int) bool {
		return slices.Contains(listed(list), value.Str(name)) || slices.Contains(listed(list), strconv.Itoa(id))
	}
	least, most, sizeErr := sizeRange(a.Size)
	moment, timeErr := momentAgo(strings.TrimLeft(a.Mtime, "+-"))
	simple(a.Name, func(e files.Entry) bool { return glob.Match(a.Name, e.Name) })
	simple(a.Iname, func(e files.Entry) bool { return glob.Match(strings.ToLower(a.Iname), strings.ToLower(e.Name)) })
	simple(a.Type, func(e files.Entry) bool { return strings.Contains(a.Type, kindLetter(e.Kind)) })
	simple(a.Owner, func(e files.Entry) bool { return among(a.Owner, owner.UserName(c.Host, e.UID), e.UID) })
	simple(a.Group, func(e files.Entry) bool { return among(a.Group, owner.GroupName(c.Host, e.GID), e.GID) })
	simple(a.Size, func(e files.Entry) bool { return least <= e.Size && e.Size <= most })
	simple(a.Mtime, func(e files.Entry) bool { return e.Modified.After(moment) == (a.Mtime[0] == '-') })
	add(a.Regex, func(e files.Entry) (bool, error) { return textedit.Search(`\A(?:`+a.Regex+")", 0, e.Name) })
	add(a.Iregex, func(e files.Entry) (bool, error) { return textedit.Search(`(?i)\A(?:`+a.Iregex+")", 0, e.Name) })
	add(a.Grep, func(e files.Entry) (bool, error) {
		if e.Kind != files.Regular {
			return false, nil
		}
		text, err := textOf(c, e.Path)
		if err != nil {
			return false, err
		}
		return textedit.Search(a.Grep, 0, text)
	})
	return conditions, cmp.Or(sizeErr, timeErr)
}

func sizeRange(text string) (least, most int64, err error) {
	if text == "" {
		return 0, 0, nil
	}
	digits, unit := strings.ToLower(strings.TrimLeft(text, "+-")), int64(1)
	if power := strings.Index("bkmgt", digits[max(len(digits)-1, 0):]); power >= 0 && digits != "" {
		digits, unit = digits[:len(digits)-1], 1<<(10*power)
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch size := int64(count * float64(unit)); {
	case err != nil:
		return 0, 0, call.BadArgument("size", "'%s' is not a size such as +10k", text)
	case text[0] == '-':
		return 0, size, nil
	case text[0] == '+':
		return size, math.MaxInt64, nil
	default:
		return size, size + unit - 1, nil
	}
}

func momentAgo(text string) (time.Time, error) {
	moment := time.Now()
	if text == "" {
		return moment, nil
	}
	const day = 24 * time.Hour
	units := map[string]time.Duration{"w": 7 * day, "d": day, "": day, "h": time.Hour, "m": time.Minute, "s": time.Second}
	rest := regexp.MustCompile(`(?i)\d+(\.\d*)?\s*[wdhms]?\s*`).ReplaceAllStringFunc(text, func(part string) string {
		part = strings.ToLower(strings.TrimSpace(part))
		digits := strings.TrimRight(part, "wdhms ")
		count, _ := strconv.ParseFloat(digits, 64) // The expression matched a number.
		moment = moment.Add(-time.Duration(count * float64(units[strings.TrimSpace(part[len(digits):])])))
		return ""
	})
	if rest != "" {
		return moment, fmt.Errorf("'%s' is not an interval such as 1w2d3h", text)
	}
	return moment, nil
}
