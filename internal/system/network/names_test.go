package network

import "testing"

func TestCanonicalName(t *testing.T) {
	hosts := ParseHosts("127.0.0.1 localhost.localdomain localhost bare\n127.0.1.1 web.example.com web # the host\n#10.0.0.1 db.example.com db\n")
	for hostname, want := range map[string]string{"web": "web.example.com", "db": "db", "bare": "bare", "web.other": "web.other"} {
		if got := canonicalName(hostname, hosts); got != want {
			t.Errorf("%s gives %s", hostname, got)
		}
	}
}
