package firewalld

import "testing"

func TestSameTellsASourceFromADestination(t *testing.T) {
	const listed = `rule family="ipv4" source NOT address="10.0.0.1" destination address="10.0.0.2" accept`
	for rule, same := range map[string]bool{
		`rule family=ipv4 destination address=10.0.0.2 source not address='10.0.0.1' accept`: true,
		`rule family=ipv4 source NOT address=10.0.0.2 destination address=10.0.0.1 accept`:   false,
		`rule family=ipv4 source address=10.0.0.1 destination NOT address=10.0.0.2 accept`:   false,
	} {
		if Same(listed, rule) != same {
			t.Errorf("Same is %t for %s", !same, rule)
		}
	}
}
