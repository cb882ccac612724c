package extension

import (
	"os"
	"os/exec"
	"sync"
	"testing"
	"testing/fstest"

	"pinch/converge"
	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/config"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
)

// attached returns a minion whose tree is on no disk. Its one function of its own, test.via, calls another.
func attached(t *testing.T, grains *value.Dict, modules map[string]string) *minion.Context {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	type viaArgs struct {
		Function string        `arg:"function"`
		Rest     []value.Value `arg:"*args"`
	}
	via := call.Declare("test.via", "", func(c *minion.Context, a *viaArgs) (value.Value, error) {
		return c.Call(a.Function, call.Args{Positional: a.Rest})
	})
	m := &minion.Minion{
		Config:    &config.Config{Opts: value.NewDict().Set("grains", grains)},
		Functions: call.NewRegistry("Function", map[string]func() []*minion.Function{"test": func() []*minion.Function { return []*minion.Function{via} }}),
		Grains:    grains,
	}
	files := fstest.MapFS{}
	for name, source := range modules {
		files["_modules/"+name+".py"] = &fstest.MapFile{Data: []byte(source)}
	}
	c := m.NewContext(system.NewHost(t.Context(), nil), fileserver.Of("base", fileserver.Root{FS: files, Name: "memory"}))
	Attach(c, &converge.Registry{})
	t.Cleanup(func() { _ = c.Host.Close() })
	return c
}

func TestALazyGrainStaysLazy(t *testing.T) {
	reads := 0
	grains := value.NewDict().Set("cheap", value.True).SetLazy("slow", func() value.Value { reads++; return value.Int(7) })
	c := attached(t, grains, map[string]string{"own": `
def cheap(grains):
    assert "slow" in __grains__ and list(grains) == ["cheap", "slow"]
    return [__grains__["cheap"], __opts__["grains"].get("cheap"), grains]

def slow():
    return __grains__["slow"]
`})
	got, err := c.Call("own.cheap", call.Args{Positional: []value.Value{grains}})
	if items := value.Items(got); err != nil || reads != 0 || items[0] != value.True || items[1] != value.True || items[2] != grains {
		t.Fatalf("the slow grain was read %d times, and the call gave %v, %v", reads, got, err)
	}
	if got, err := c.Call("own.slow", call.Args{}); err != nil || got != value.Int(7) || reads != 1 {
		t.Errorf("the slow grain was read %d times, and the call gave %v, %v", reads, got, err)
	}
}

// Each goroutine must get its own answer, and none may see a module that is half loaded.
func TestGoroutinesLoadAndNestAtOnce(t *testing.T) {
	c := attached(t, value.NewDict(), map[string]string{
		"inner": "def yes():\n    return True\n",
		"outer": `
def __virtual__():
    return all(__salt__["test.via"]("inner.yes") for _ in range(20))

def count(tag, n):
    return __salt__["test.via"]("outer.count", tag, n - 1) + 1 if n else tag
`})
	var all sync.WaitGroup
	for tag := range 8 {
		all.Go(func() {
			got, err := c.Call("outer.count", call.Args{Positional: []value.Value{value.Int(100 * tag), value.Int(5)}})
			if err != nil || got != value.Int(100*tag+5) {
				t.Errorf("goroutine %d got %v, %v", tag, got, err)
			}
		})
	}
	all.Wait()
}
