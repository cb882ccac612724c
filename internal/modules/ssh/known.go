package ssh

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/sshkeys"
	"pinch/internal/value"
)

func knownFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("ssh.get_known_host_entries", "Lists the recorded keys of a server, or gives None.", known),
		call.Declare("ssh.recv_known_host_entries", "Asks a server for its keys, or gives None.", scan),
		call.Declare("ssh.check_known_host", "Says what recording a server would do: add, update or exists.", checkKnown),
		call.Declare("ssh.set_known_host", "Records the keys of a server.", setKnown),
		call.Declare("ssh.rm_known_host", "Forgets the keys of a server.", removeKnown),
		call.Declare("ssh.hash_known_hosts", "Hides the names in a file of known hosts.", hashKnown),
	}
}

type (
	ownerArgs struct {
		User string `arg:"user=None" doc:"Whose file. By default the system's."`
	}
	serverArgs struct {
		ownerArgs
		Name string `arg:"hostname=None" doc:"The server."`
	}
	knownArgs struct {
		serverArgs
		Config string `arg:"config=None" doc:"The file, from the user's home."`
		Port   int    `arg:"port=None" doc:"The server's port."`
		algorithmArgs
	}
	wishArgs struct {
		serverArgs
		sshkeys.Wish
	}
	checkKnownArgs struct {
		wishArgs
		_ call.Order `arg:"user hostname key fingerprint config port fingerprint_hash_type"`
	}
	hashArgs struct {
		ownerArgs
		Config string `arg:"config=None" doc:"The file, from the user's home."`
	}
	scanArgs struct {
		Name    string `arg:"hostname" doc:"The server."`
		Type    string `arg:"enc=None" doc:"The type of key."`
		Port    int    `arg:"port=None" doc:"The server's port."`
		Hashed  bool   `arg:"hash_known_hosts=True" doc:"Hide the server's name."`
		Timeout int    `arg:"timeout=5" doc:"Seconds to wait."`
		algorithmArgs
	}
)

func (a *knownArgs) open(c *minion.Context) (sshkeys.Known, error) {
	return sshkeys.OpenKnown(c.Host, a.User, a.Config, sshkeys.Server{Name: a.Name, Port: a.Port, Algorithm: a.Algorithm})
}

func outcome(status string) *value.Dict { return value.NewDict().Set("status", value.String(status)) }

func known(c *minion.Context, a *knownArgs) (value.Value, error) {
	f, err := a.open(c)
	if err != nil {
		return nil, err
	}
	return sshkeys.Describe(f.Keys()), nil
}

func scan(c *minion.Context, a *scanArgs) (value.Value, error) {
	keys, err := sshkeys.Server{Name: a.Name, Port: a.Port, Type: a.Type, Algorithm: a.Algorithm, Hashed: a.Hashed, Timeout: a.Timeout}.Scan(c.Host)
	return sshkeys.Describe(keys), err
}

func checkKnown(c *minion.Context, a *checkKnownArgs) (value.Value, error) {
	f, err := a.Open(c.Host, a.User, a.Name)
	if err != nil || len(f.Keys()) == 0 {
		return value.String("add"), err
	}
	if a.Key+a.Fingerprint != "" {
		if met, err := f.Met(c.Host); !met {
			return value.String("update"), err
		}
	}
	return value.String("exists"), nil
}

func setKnown(c *minion.Context, a *wishArgs) (value.Value, error) {
	f, err := a.Open(c.Host, a.User, a.Name)
	if err != nil {
		return nil, err
	}
	stored := sshkeys.Describe(f.Keys())
	if met, err := f.Met(c.Host); met || err != nil {
		keys := value.NewList()
		for _, key := range f.Keys() {
			keys.Append(value.String(key.Data))
		}
		return outcome("exists").Set("keys", keys), err
	}
	keys, err := system.Write(c.Host, f.Record)
	recorded := sshkeys.Describe(keys)
	if a.Key != "" && a.Port != 0 && a.Port != 22 && err == nil { // Salt gives back a given key as it was asked for.
		value.Items(recorded)[0].(*value.Dict).Set("hostname", value.String(a.Name)).Set("port", value.Int(a.Port))
	}
	return outcome("updated").Set("old", stored).Set("new", recorded), err
}

func removeKnown(c *minion.Context, a *knownArgs) (value.Value, error) {
	f, err := a.open(c)
	if err == nil {
		err = f.Set()
	}
	if err != nil {
		return nil, err
	}
	return c.Carry(f, outcome("removed").Set("comment", value.String("Removed the keys of "+a.Name+" from "+f.Path)))
}

func hashKnown(c *minion.Context, a *hashArgs) (value.Value, error) {
	plan, err := sshkeys.HashNames(c.Host, a.User, a.Config)
	if err != nil {
		return nil, err
	}
	return c.Carry(plan, outcome("updated").Set("comment", value.String("The names are hashed")))
}
