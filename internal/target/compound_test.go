package target

import (
	"testing"

	"pinch/internal/value"
)

// FuzzCompound checks that "not" inverts whatever is well formed.
func FuzzCompound(f *testing.F) {
	for _, seed := range []string{"web*", "G@roles:db or ( N@all not E@x+ )", "N@loop", "L@a,web1 and", "I@*:*:x", "S@10.0.0.0/8"} {
		f.Add(seed)
	}
	data := value.NewDict().Set("roles", value.StringList("db"))
	host := Host{ID: "web1", Grains: data, Pillar: data, Nodegroups: value.NewDict().Set("all", value.String("*")).Set("loop", value.String("N@loop"))}
	f.Fuzz(func(t *testing.T, target string) {
		matched, err := host.Match("compound", target, "")
		if err != nil || len(target) > value.MaxDepth {
			return
		}
		if inverted, err := host.Match("compound", "not ( "+target+" )", ""); err != nil || inverted == matched {
			t.Errorf("%q gives %t, and with not: %t, %v", target, matched, inverted, err)
		}
	})
}
