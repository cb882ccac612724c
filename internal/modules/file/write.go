package file

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/patch"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/internal/words"
)

// lineWriter declares a function that adds lines to a file, or with a nil add makes them all of it.
func lineWriter(name, doc, verb string, add func(string, []string) string) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a *struct {
		pathArgs
		Lines []value.Value `arg:"*lines" doc:"The lines."`
		Named value.Value   `arg:"args=None" doc:"The lines, for those that would be read as keywords."`
	},
	) (value.Value, error) {
		lines := value.Strings(value.Tuple(a.Lines))
		if a.Named != nil {
			lines = value.Strings(a.Named)
		}
		before, _, err := files.ReadForEdit(c.Host, a.path(c))
		after := textedit.JoinLines(lines)
		if add != nil {
			after, err = add(before, lines), cmp.Or(err, textedit.CheckNarrow(a.path(c), before))
		}
		if err != nil {
			return nil, err
		}
		return save(c, a.path(c), after, "", true, value.String(fmt.Sprintf(`%s %d lines to "%s"`, verb, len(lines), a.path(c))))
	})
}

func seekWrite(c *minion.Context, a *struct {
	pathArgs
	Data   string `arg:"data" doc:"The bytes."`
	Offset int64  `arg:"offset" doc:"Where they go."`
},
) (value.Value, error) {
	return c.Answer(func(w system.Writer) error { return files.WriteAt(w, a.path(c), a.Data, a.Offset) }, value.Int(len(a.Data)))
}

func truncate(c *minion.Context, a *struct {
	pathArgs
	Length int64 `arg:"length" doc:"The length in bytes."`
},
) (value.Value, error) {
	return c.Answer(func(w system.Writer) error { return files.Truncate(w, a.path(c), a.Length) }, nil)
}

func applyPatch(c *minion.Context, a *struct {
	Original string `arg:"originalfile" doc:"The file or folder."`
	Patch    string `arg:"patchfile" doc:"The path of the patch."`
	Options  string `arg:"options=''" doc:"More options for the patch program."`
	DryRun   bool   `arg:"dry_run=False" doc:"Change nothing."`
},
) (value.Value, error) {
	options, err := words.Split(a.Options)
	if err != nil {
		return nil, err
	}
	if a.DryRun {
		options = append(options, "--dry-run")
	}
	p := patch.Patch{Target: a.Original, Options: strings.Fields("--forward --batch --reject-file=- --strip=0")}
	// The program runs twice, and has an input of its own.
	if info, _ := os.Stat(a.Patch); a.Patch == "/dev/stdin" || info != nil && info.Mode()&fs.ModeNamedPipe != 0 {
		text, err := os.ReadFile(a.Patch)
		if err != nil {
			return nil, err
		}
		p.Text = string(text)
	} else {
		options = append(options, "--input="+a.Patch)
	}
	return c.RunStep(func(w system.Writer) (process.Result, error) { return p.Apply(w, options...) })
}
