package system

import (
	"context"
	"time"
)

// Sleep waits, unless the run is interrupted.
func Sleep(h *Host, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-h.Context.Done():
		return context.Cause(h.Context)
	}
}
