package web

import (
	"context"
	"net"
	"sync"
	"time"
)

const (
	// mostUnanswered is below the queue of a small server, such as Python's.
	// The kernel drops what does not fit, and each drop costs a second.
	mostUnanswered = 4
	// After this long it is the answer that is slow, not the queue.
	patience = 100 * time.Millisecond
)

type dial = func(ctx context.Context, network, address string) (net.Conn, error)

// gradually opens more connections only as the earlier ones are answered.
func gradually(open dial) dial {
	unanswered := make(chan struct{}, mostUnanswered)
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		select {
		case unanswered <- struct{}{}:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		release := sync.OnceFunc(func() { <-unanswered })
		time.AfterFunc(patience, release)
		connection, err := open(ctx, network, address)
		if err != nil {
			release()
			return nil, err
		}
		return awaited{connection, release}, nil
	}
}

// awaited is a connection that tells when the server has answered.
type awaited struct {
	net.Conn
	answered func()
}

func (c awaited) Read(p []byte) (int, error) {
	defer c.answered()
	return c.Conn.Read(p)
}
