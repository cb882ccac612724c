package extension

import (
	"os"
	"os/exec"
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

// The tree is on no disk, as one from Git or a bundle is not.
func TestALazyGrainStaysLazy(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	const source = `
def cheap(grains):
    assert "slow" in __grains__ and list(grains) == ["cheap", "slow"]
    return [__grains__["cheap"], __opts__["grains"].get("cheap"), grains]

def slow():
    return __grains__["slow"]
`
	reads := 0
	grains := value.NewDict().Set("cheap", value.True).SetLazy("slow", func() value.Value { reads++; return value.Int(7) })
	m := &minion.Minion{
		Config:    &config.Config{Opts: value.NewDict().Set("grains", grains)},
		Functions: call.NewRegistry[*minion.Function]("Function", nil),
		Grains:    grains,
	}
	tree := fileserver.Root{FS: fstest.MapFS{"_modules/own.py": {Data: []byte(source)}}, Name: "memory"}
	c := m.NewContext(system.NewHost(t.Context(), nil), fileserver.Of("base", tree))
	Attach(c, &converge.Registry{})
	defer c.Host.Close()

	got, err := c.Call("own.cheap", call.Args{Positional: []value.Value{grains}})
	if items := value.Items(got); err != nil || reads != 0 || items[0] != value.True || items[1] != value.True || items[2] != grains {
		t.Fatalf("the slow grain was read %d times, and the call gave %v, %v", reads, got, err)
	}
	if got, err := c.Call("own.slow", call.Args{}); err != nil || got != value.Int(7) || reads != 1 {
		t.Errorf("the slow grain was read %d times, and the call gave %v, %v", reads, got, err)
	}
}
