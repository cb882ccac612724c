package network

import (
	"testing"

	"pinch/internal/value"
)

func TestHopsReadsAnswersAndSilence(t *testing.T) {
	got := value.Repr(hops(`traceroute to shop (10.0.1.9), 30 hops max, 60 byte packets
 1  gate (10.0.0.1)  0.412 ms  0.5 ms *
 2  * * *
10  * shop (10.0.1.9)  12.25 ms *
`))
	const want = "[{'count': 1, 'hostname': 'gate', 'ip': '10.0.0.1', 'ms1': 0.412, 'ms2': 0.5}, {'count': 2, 'hostname': '*'}, " +
		"{'count': 10, 'hostname': 'shop', 'ip': '10.0.1.9', 'ms1': 12.25}]"
	if got != want {
		t.Errorf("got %s", got)
	}
}
