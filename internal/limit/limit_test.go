package limit

import (
	"testing"

	"pinch/internal/value"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{
		"1000": "1000 bytes", "2048": "2 KiB", "64M": "64 MiB", "64 MiB": "64 MiB", "1536k": "1536 KiB", "1g": "1 GiB",
		"2G": "", "9999999999E": "", "-1": "", "1.5M": "", "64MB": "", "M": "", "iB": "", "True": "",
	} {
		var size Size
		if err := size.upTo(1 << 30)(value.String(text)); (err != nil) != (want == "") || err == nil && size.String() != want {
			t.Errorf("%s gives %v, %v; want %q", text, size, err, want)
		}
	}
}

func TestEachOptionRefusesWhatIsNoLimit(t *testing.T) {
	for _, bad := range []value.Value{value.Int(-1), value.True, value.String("nan"), value.String("many"), value.Float(1e30), value.NewList()} {
		limits := Default()
		for _, option := range limits.Options() {
			if option.Set(bad) == nil || *limits != *Default() {
				t.Errorf("%s accepts %s", option.Name, value.Repr(bad))
			}
		}
	}
}
