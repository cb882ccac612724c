package roster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
)

func TestEachFormOfAnInventoryGivesTheSameHosts(t *testing.T) {
	const ini = "# hosts\n[web]\nweb[01:02] ansible_user=deploy # two\n[prod:children]\nweb\n[prod:vars]\nansible_user=root\nansible_host=gate\n"
	const want = "web01 [all prod web] deploy gate\nweb02 [all prod web] deploy gate\n"
	for form, text := range map[string]string{
		"INI":         ini,
		"Windows INI": "\xef\xbb\xbf" + strings.ReplaceAll(ini, "\n", "\r\n"),
		"YAML":        "prod:\n  vars: {ansible_user: root, ansible_host: gate}\n  children:\n    web:\n      hosts:\n        web[01:02]: {ansible_user: deploy}\n",
		"script": "#!/bin/sh\n" + `[ "$1" = --host ] && exec echo '{"ansible_user": "deploy"}'` + "\n" +
			`echo '{"web": ["web01", "web02"], "prod": {"children": ["web"], "vars": {"ansible_user": "root", "ansible_host": "gate"}}}'`,
	} {
		path := filepath.Join(t.TempDir(), "hosts")
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
		log := &diag.Log{}
		entries, err := readAnsible(&minion.Context{Minion: &minion.Minion{Log: log}, Host: system.NewHost(t.Context(), log)}, path)
		var got strings.Builder
		for _, e := range entries {
			fmt.Fprintln(&got, e.ID, e.Groups, value.Str(e.fields.Get("user")), e.fields.Text("host"))
		}
		if err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v", form, got.String(), err)
		}
	}
}

func TestAMalformedOrHugeRangeIsRefused(t *testing.T) {
	for _, pattern := range []string{"a[3:1]", "a[1:2:0]", "a[x:10]", "a[0:999]b[0:999]"} {
		if names, err := expandRanges(pattern); err == nil {
			t.Errorf("%s gives %d names", pattern, len(names))
		}
	}
}
