package remote

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/fileserver"
	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
)

type ending struct {
	Outcome
	err error
}

// distantAgent is served a root beside which lies a secret. Only web1 has a pillar, and only in base.
func distantAgent(t *testing.T) (*Agent, <-chan ending) {
	t.Helper()
	dir := t.TempDir()
	root := filepath.Join(dir, "salt")
	settings, err := config.Of(value.NewDict().Set("id", value.String("control")).
		Set("pillar_roots", value.NewDict().Set("base", value.StringList(dir+"/pillar"))), &diag.Log{})
	ours, theirs := net.Pipe()
	if err := errors.Join(err, os.Mkdir(root, 0o700), os.WriteFile(root+"/served", []byte("served"), 0o600),
		os.Mkdir(dir+"/pillar", 0o700), os.WriteFile(dir+"/pillar/db.sls", []byte("hunter2"), 0o600), os.Symlink(dir, root+"/up"),
		os.WriteFile(dir+"/secret", []byte("hunter2"), 0o600), ours.SetDeadline(time.Now().Add(30*time.Second))); err != nil {
		t.Fatal(err)
	}
	m := &minion.Minion{Config: settings, Log: &diag.Log{}, CompilePillar: func(c *minion.Context, _, _ *value.Dict) (*value.Dict, error) {
		if c.Opts.Text("pillarenv") == "broken" {
			return nil, errors.New("line 3: hunter2")
		}
		return value.NewDict().Set("owner", c.Opts.Get("id")), nil
	}}
	c := m.NewContext(system.NewHost(context.Background(), m.Log), fileserver.Of("base", fileserver.Dir(root)))
	ended := make(chan ending, 1)
	go func() {
		defer ours.Close()
		outcome, err := Control(c, ours, ours, &Job{Line: []string{"test.ping"}, Options: value.NewDict().Set("id", value.String("web1")), Distant: true})
		ended <- ending{outcome, err}
	}()
	agent, err := Accept(t.Context(), theirs, theirs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = theirs.Close() })
	return agent, ended
}

func TestOnlyTheFileRootsAreServed(t *testing.T) {
	agent, _ := distantAgent(t)
	for _, name := range []string{"served", "../secret", "served/../../secret", "up/pillar/db.sls", "/etc/passwd", ".."} {
		for _, kind := range []string{"lookup", "read"} {
			answer, err := agent.ask(nil, kind, value.String("base"), value.Int(0), value.String(name), value.Int(0))
			if (err == nil) != (name == "served") {
				t.Errorf("%s %s: got %v, %v", kind, name, answer, err)
			}
		}
	}
}

func TestThePillarIsThatOfTheRostersID(t *testing.T) {
	agent, _ := distantAgent(t)
	answer, err := agent.ask(nil, "pillar", value.NewDict().Set("id", value.String("db1")), value.StringList("id"))
	if owner := asMessage(answer).dict(0).Text("owner"); err != nil || owner != "web1" {
		t.Errorf("got the pillar of %q, %v", owner, err)
	}
}

func TestAFaultOfThePillarStaysOnTheControlNode(t *testing.T) {
	agent, ended := distantAgent(t)
	_, told := agent.ask(nil, "pillar", value.None, value.None, value.None, value.String("broken"))
	if told == nil || strings.Contains(told.Error(), "hunter2") {
		t.Fatalf("the agent was told: %v", told)
	}
	if err := agent.Finish(Outcome{Failure: told.Error()}); err != nil {
		t.Fatal(err)
	}
	if end := <-ended; end.Failure != "line 3: hunter2" {
		t.Errorf("the user was told: %+v", end)
	}
}

func TestABadReplyEndsTheJob(t *testing.T) {
	for reply, cause := range map[string]string{"\x03\x00\x00\x00": "larger than 32 MiB", "\x00\x00\x00\x01\xff": "no result"} {
		agent, ended := distantAgent(t)
		if _, err := agent.out.Write([]byte(reply)); err != nil {
			t.Fatal(err)
		}
		if end := <-ended; end.err == nil || !strings.Contains(end.err.Error(), cause) {
			t.Errorf("%q: got %v", reply, end.err)
		}
	}
}
