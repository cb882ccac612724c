package nixsls

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// process is a long-lived one, with a fileserver that is not on disk.
type process struct {
	*testing.T
	pool   Pool
	warm   bool
	served fstest.MapFS
	files  *fileserver.Server
	log    diag.Log
	// evaluations counts the calls of builtins.trace.
	evaluations int
}

func newProcess(t *testing.T, warm bool, shared string) *process {
	p := &process{T: t, warm: warm, served: fstest.MapFS{}}
	p.log.AddSink(diag.LevelWarning, func(diag.Level, string) { p.evaluations++ })
	p.serve("shared.nix", "builtins.trace 1 ("+shared+")")
	p.remount()
	return p
}

func (p *process) serve(name, content string) {
	p.served[name] = &fstest.MapFile{Data: []byte(content)}
}

func (p *process) remount() {
	mounts := &fileserver.Mounts{}
	mounts.Mount("base", fileserver.Root{FS: p.served, Name: "memory"})
	p.files = fileserver.New(mounts)
}

func (p *process) render() string {
	data, _, err := p.pool.Render(&Request{
		Context: p.Context(), Log: &p.log, Options: value.NewDict().Set("warm", value.Bool(p.warm)),
		Source: &diag.Source{Name: "a.sls", Text: "import ./shared.nix"}, Tree: Tree{Files: p.files, Saltenv: "base"},
	})
	if err != nil {
		return "error"
	}
	return value.Repr(data)
}

func (p *process) expect(result string, evaluations int) {
	p.Helper()
	if got := p.render(); got != result || p.evaluations != evaluations {
		p.Errorf("got %s after %d evaluations, want %s after %d", got, p.evaluations, result, evaluations)
	}
}

func TestOneEvaluatorServesARun(t *testing.T) {
	p := newProcess(t, false, "1")
	p.expect("1", 1)
	p.expect("1", 1)
	p.pool.Forget()
	p.expect("1", 2)
	p.remount()
	p.expect("1", 3)
}

func TestWarmLastsUntilAServedFileChanges(t *testing.T) {
	p := newProcess(t, true, "[ (import ./n.nix) (builtins.pathExists ./flag) (builtins.attrNames (builtins.readDir ./d)) ]")
	p.serve("n.nix", "1")
	p.serve("d/a", "")
	p.expect("[1, False, ['a']]", 1)
	p.pool.Forget()
	p.remount()
	p.serve("unread", "")
	p.expect("[1, False, ['a']]", 1)
	p.serve("n.nix", "2") // The same size and time.
	p.expect("[2, False, ['a']]", 2)
	p.serve("flag", "")
	p.expect("[2, True, ['a']]", 3)
	p.serve("d/b", "")
	p.expect("[2, True, ['a', 'b']]", 4)
	delete(p.served, "n.nix")
	p.expect("error", 5)
	p.expect("error", 5)
	p.serve("n.nix", "3")
	p.expect("[3, True, ['a', 'b']]", 6)
}

func TestWarmLastsUntilAFileOnDiskChanges(t *testing.T) {
	file := filepath.Join(t.TempDir(), "n.nix")
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p := newProcess(t, true, "import "+file)
	write("1")
	p.expect("1", 1)
	p.expect("1", 1)
	write("22")
	p.expect("22", 2)
}

func TestRendersRunSideBySide(t *testing.T) {
	p := newProcess(t, true, "1")
	p.serve("shared.nix", "builtins.foldl' builtins.add 0 (builtins.genList (x: x) 1000)")
	var renders sync.WaitGroup
	for range 8 {
		renders.Go(func() {
			for range 20 {
				if got := p.render(); got != "499500" {
					t.Errorf("got %s", got)
				}
			}
		})
	}
	renders.Wait()
}
