package render_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFiltersOnFiles(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"binary": "\x00\x01", "empty": "", "text": "a"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const text = `{% for path in ('DIR'|list_files)[1:] %}
{{ path|replace('DIR/', '') }}: [{{ path|is_empty }}, {{ path|is_text_file }}, {{ path|is_bin_file }}, '{{ (path|file_hashsum('md5'))[:4] }}']
{% endfor %}`
	checkData(t, newScope(t), strings.ReplaceAll(text, "DIR", folder),
		"{'binary': [False, False, True, '4410'], 'empty': [True, True, False, 'd41d'], 'text': [False, True, False, '0cc1']}")
}

func TestDNSCheck(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	checkData(t, newScope(t), "{{ '"+host+"'|dns_check("+port+") }}", "'127.0.0.1'")
}
