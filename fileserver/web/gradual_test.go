package web

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestConnectionsOpenAsEarlierOnesAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const wanted = 2*mostUnanswered + 1
		servers := make(chan net.Conn, wanted)
		open := gradually(func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			servers <- server
			return client, nil
		})
		for range wanted {
			go func() {
				if client, err := open(t.Context(), "tcp", "cache"); err == nil {
					_, _ = client.Read(make([]byte, 1))
				}
			}()
		}
		expect := func(when string, waiting int) {
			if synctest.Wait(); len(servers) != waiting {
				t.Errorf("%s, %d connections wait, not %d", when, len(servers), waiting)
			}
		}
		expect("at first", mostUnanswered)
		_, _ = (<-servers).Write([]byte("H"))
		expect("after an answer", mostUnanswered)
		time.Sleep(patience)
		expect("with a slow server", wanted-1)
		for len(servers) > 0 {
			_ = (<-servers).Close()
		}
	})
}
