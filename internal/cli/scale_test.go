package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAllocationsGrowWithTheRequisites(t *testing.T) {
	t.Setenv("GOGC", "100") // Else a large run reserves a block that it never fills.
	allocated := func(states int) (count, bytes float64) {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"minion": fmt.Sprintf("root_dir: %s\nfile_roots: {base: [%[1]s]}\npillar_roots: {}\nstate_aggregate: True\n", dir),
			"many.sls": fmt.Sprintf(`first: test.nop
{%% for n in range(1, %d) %%}
s{{ n }}: {test.nop: [require: [first, test: {{ 's%%d' %% (n // 2) if n > 1 else 'first' }}], require_in: [test: last]]}
{%% endfor %%}
last: test.nop
`, states),
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if code := Main([]string{"pinch", "-c", dir, "--out=quiet", "state.apply", "many"}); code != 0 {
			t.Fatalf("it exits with %d", code)
		}
		runtime.ReadMemStats(&after)
		return float64(after.Mallocs - before.Mallocs), float64(after.TotalAlloc - before.TotalAlloc)
	}
	fewCount, fewBytes := allocated(350)
	manyCount, manyBytes := allocated(3500)
	if manyCount > 12*fewCount || manyBytes > 15*fewBytes {
		t.Errorf("ten times the states take %.1f times the allocations, and %.1f times the bytes", manyCount/fewCount, manyBytes/fewBytes)
	}
}
