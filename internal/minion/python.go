package minion

import (
	"errors"
	"strings"

	"pinch/internal/call"
)

// BlamePython adds the reason to the error for a function that a tree defines
// in a folder such as _modules.
func (c *Context) BlamePython(err error, folder string) error {
	if missing, ok := errors.AsType[*call.NotFoundError](err); ok {
		module, _, _ := strings.Cut(missing.Name, ".")
		if file, err := c.Files.Find(c.Saltenv, folder+"/"+module+".py"); err == nil {
			missing.Hint = "pinch does not run Python, such as " + file.Name()
		}
	}
	return err
}
