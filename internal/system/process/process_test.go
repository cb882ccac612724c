package process

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/system"
)

func sh(t *testing.T, script string, c Command) Result {
	t.Helper()
	c.Argv = []string{"sh", "-c", script}
	result, err := Query(system.NewHost(t.Context(), nil), c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAllOutputArrivesThoughADaemonHoldsThePipe(t *testing.T) {
	if got := sh(t, "sleep 5 & head -c 300000 /dev/zero; echo e >&2", Command{}); len(got.Stdout) != 300000 || got.Stderr != "e\n" {
		t.Errorf("got %d bytes, and %q", len(got.Stdout), got.Stderr)
	}
}

func TestOutputPastTheLimitIsCounted(t *testing.T) {
	if got := sh(t, `head -c 67108874 /dev/zero | tr '\0' x`, Command{}).Stdout; got[MaxOutput:] != "\n[10 more bytes were not kept]" {
		t.Errorf("it ends with %q", got[MaxOutput:])
	}
	if got := sh(t, "head -c 5242880 /dev/zero", Command{}).Stdout; got[mostControls:] != "\n[1048576 more bytes were not kept]" {
		t.Errorf("it ends with %.99q", got[mostControls:])
	}
}

func TestATimeoutEndsAChildThatIgnoresSIGTERM(t *testing.T) {
	if got := sh(t, "trap '' TERM; sleep 600", Command{Timeout: time.Second}); !got.TimedOut || got.Code >= 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptUnderAShellCleansUpBeforeItIsKilled(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "lock")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	script := `trap 'sleep 0.1; rm "$0"; exit' TERM; touch "$0"; sleep 600 & echo ready; wait`
	_, err := Query(system.NewHost(ctx, nil), Command{Argv: []string{"sh", "-c", `sh -c "$0" "$1" && echo done`, script, lock}, OnLine: func(string) { interrupt() }})
	if _, gone := os.Stat(lock); !errors.Is(err, context.Canceled) || !errors.Is(gone, fs.ErrNotExist) {
		t.Errorf("got %v, and for the lock %v", err, gone)
	}
}

func TestATimeoutCoversAJobThatHoldsTheOutput(t *testing.T) {
	if got := sh(t, "sleep 600 &", Command{Timeout: graceTime / 10}); !got.TimedOut {
		t.Errorf("got %+v", got)
	}
}

func TestUmaskIsTheChildsAlone(t *testing.T) {
	own := sh(t, "umask", Command{}).Stdout
	if got := sh(t, "umask", Command{Umask: new(fs.FileMode(0o057))}).Stdout; !strings.HasSuffix(got, "057\n") || sh(t, "umask", Command{}).Stdout != own {
		t.Errorf("got %q", got)
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	_, err := Query(system.NewHost(t.Context(), nil), Command{Argv: []string{"no-such-program"}})
	if missing, ok := errors.AsType[*system.MissingError](err); !ok || !strings.Contains(missing.Message, "no-such-program") {
		t.Errorf("got %v", err)
	}
}
