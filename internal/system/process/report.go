package process

import (
	"strings"
	"unicode"

	"pinch/internal/value"
)

// Dict returns how the child ended, in the shape of Salt's cmd.run_all.
func (r Result) Dict() *value.Dict {
	trimmed := func(text string) value.Value { return value.String(strings.TrimRightFunc(text, unicode.IsSpace)) }
	return value.NewDict().Set("pid", value.Int(r.PID)).Set("retcode", value.Int(r.Code)).Set("stdout", trimmed(r.Stdout)).Set("stderr", trimmed(r.Stderr))
}
