package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"pinch/internal/roster"
	"pinch/internal/sshclient"
)

const defaultTimeout = 60 * time.Second

// loginError says that a host could not be reached, or did not let us in.
type loginError struct{ error }

func (e *loginError) Unwrap() error { return e.error }

// route is how to reach one host.
type route struct {
	sshclient.Config
	options sshclient.Options
}

// checkOption refuses an option that would decide who is reached or trusted, if it were honoured.
func checkOption(name string) error {
	honoured := `hostname port user identityfile identitiesonly connecttimeout proxyjump proxycommand forwardagent
		stricthostkeychecking userknownhostsfile globalknownhostsfile hostkeyalias`
	idle := `loglevel compression batchmode serveraliveinterval serveralivecountmax tcpkeepalive controlmaster controlpath controlpersist
		gssapiauthentication checkhostip preferredauthentications passwordauthentication kbdinteractiveauthentication pubkeyauthentication
		connectionattempts hashknownhosts updatehostkeys requesttty addkeystoagent forwardx11`
	if !slices.Contains(strings.Fields(honoured+" "+idle), name) {
		return fmt.Errorf("ssh_options: pinch does not implement '%s'", name)
	}
	return nil
}

// route lays a roster's fields over its ssh_options, and those over ~/.ssh/config.
func (f *Fleet) route(login roster.Login) (*route, error) {
	options := sshclient.Options{}
	for _, line := range login.Options {
		if err := checkOption(options.Add(line)); err != nil {
			return nil, err
		}
	}
	user := cmp.Or(login.User, options.Word("user"), "root")
	f.sshConfig.Fill(options, login.Address)
	port, errPort := strconv.Atoi(cmp.Or(options.Word("port"), "22"))
	seconds, errTimeout := strconv.ParseFloat(cmp.Or(options.Word("connecttimeout"), "0"), 64)
	if err := errors.Join(errPort, errTimeout); err != nil {
		return nil, fmt.Errorf("the SSH options Port and ConnectTimeout are numbers: %w", err)
	}
	r := &route{options: options, Config: sshclient.Config{
		User: user, Host: strings.ReplaceAll(cmp.Or(options.Word("hostname"), "%h"), "%h", login.Address), Port: cmp.Or(login.Port, port),
		Password: login.Password, Passphrase: login.Passphrase, IdentitiesOnly: login.IdentitiesOnly || options.Word("identitiesonly") == "yes",
		HostKeyAlias: options.Word("hostkeyalias"), AnyHostKey: f.option("no_host_keys"),
		Timeout: cmp.Or(time.Duration(cmp.Or(login.Timeout, seconds)*float64(time.Second)), defaultTimeout),
	}}
	r.KnownHosts = slices.Concat(
		orElse(options.Words("userknownhostsfile"), cmp.Or(f.c.Opts.Text("known_hosts_file"), "~/.ssh/known_hosts")),
		orElse(options.Words("globalknownhostsfile"), "/etc/ssh/ssh_known_hosts"))
	if f.option("ignore_host_keys") || slices.Contains([]string{"no", "off", "accept-new"}, strings.ToLower(options.Word("stricthostkeychecking"))) {
		r.OnUnknownHost = f.remember
	}
	return r, f.addKeys(r, login.Key)
}

func orElse(files []string, usual string) []string {
	if len(files) == 0 {
		return []string{usual}
	}
	return files
}

func (f *Fleet) addKeys(r *route, named string) error {
	if named == "agent-forwarding" {
		return nil
	}
	if named != "" && named != f.ownKeyPath() {
		r.Identities = []string{named}
	} else if own, err := f.defaultKey(); err == nil {
		r.Identities = []string{own}
	} else if !errors.Is(err, os.ErrPermission) || named != "" {
		return err
	}
	var keyring sshclient.Keyring
	defer keyring.Close()
	for _, path := range r.options["identityfile"] {
		// As with OpenSSH, one of these that cannot be used is passed over.
		if _, err := keyring.Load(strings.Trim(path, `"`), r.Passphrase); err == nil {
			r.Identities = append(r.Identities, strings.Trim(path, `"`))
		}
	}
	return nil
}

func (f *Fleet) remember(unknown *sshclient.UnknownHostError) error {
	f.asking.Lock()
	defer f.asking.Unlock()
	f.c.Log.Infof("Adding the host key of %s to %s", unknown.Host, unknown.Files[0])
	return unknown.Remember()
}

// confirm asks a question. With nobody to answer, the answer is no.
func (f *Fleet) confirm(question string, usually bool) bool {
	if f.Ask == nil {
		return false
	}
	answer, err := f.Ask(question, false)
	answer = strings.ToLower(strings.TrimSpace(answer))
	return err == nil && (answer == "y" || answer == "yes" || answer == "" && usually)
}

// dial logs in through any jump hosts. A question is asked between two attempts, so that no time-out runs meanwhile.
func (f *Fleet) dial(r *route, line *connection, hops int) (*ssh.Client, error) {
	if jumps := r.options.Text("proxyjump"); jumps != "" && r.Connect == nil {
		via, err := f.jump(r, jumps, line, hops)
		if err != nil {
			return nil, err
		}
		r.Connect = func(ctx context.Context, address string) (net.Conn, error) {
			return via.DialContext(ctx, "tcp", address)
		}
	} else if command := r.options.Text("proxycommand"); command != "" && r.Connect == nil {
		r.Connect = func(context.Context, string) (net.Conn, error) { return r.startProxy(command, line) }
	}
	client, err := sshclient.Dial(f.ctx, r.Config)
	if unknown, ok := errors.AsType[*sshclient.UnknownHostError](err); ok {
		f.asking.Lock()
		accepted := r.options.Word("stricthostkeychecking") != "yes" && f.confirm(fmt.Sprintf("The host key of %s is unknown: %s %s\nDo you want to accept it? [y/N] ",
			unknown.Host, unknown.Key.Type(), ssh.FingerprintSHA256(unknown.Key)), false)
		f.asking.Unlock()
		if !accepted {
			return nil, fmt.Errorf("%w, or accept it with -i", err)
		}
		if err := f.remember(unknown); err != nil {
			return nil, err
		}
		client, err = sshclient.Dial(f.ctx, r.Config)
	}
	if err == nil {
		line.own(client)
	}
	return client, err
}

// jump logs in to the last of "[user@]host[:port],...". It gets the target's keys, but never its password.
func (f *Fleet) jump(to *route, jumps string, line *connection, hops int) (*ssh.Client, error) {
	const mostHops = 8
	if hops == mostHops {
		return nil, errors.New("the jump hosts form a circle")
	}
	comma := strings.LastIndex(jumps, ",")
	last := strings.TrimPrefix(jumps[comma+1:], "ssh://")
	at := strings.LastIndex(last, "@")
	login := roster.Login{Address: last[at+1:], User: last[:max(at, 0)], Key: "agent-forwarding", Passphrase: to.Passphrase, Timeout: to.Timeout.Seconds()}
	if address, port, err := net.SplitHostPort(login.Address); err == nil {
		login.Address, login.Options = address, []string{"Port=" + port}
	}
	if comma >= 0 {
		login.Options = append(login.Options, "ProxyJump="+jumps[:comma])
	}
	login.User = cmp.Or(login.User, f.sshConfig.Fill(sshclient.Options{}, login.Address).Word("user"), to.User)
	r, err := f.route(login)
	if err == nil {
		err = f.addKeys(r, "")
	}
	if err != nil {
		return nil, err
	}
	r.Identities = slices.Compact(slices.Concat(to.Identities, r.Identities))
	if r.options.Text("userknownhostsfile") == "" {
		r.KnownHosts = to.KnownHosts
	}
	client, err := f.dial(r, line, hops+1)
	if err != nil {
		return nil, fmt.Errorf("the jump host %s: %w", login.Address, err)
	}
	return client, nil
}

func (m *Member) logIn() (_ *connection, err error) {
	f := m.fleet
	r, err := f.route(m.Login)
	if err != nil {
		return nil, err
	}
	line := newConnection(r)
	defer func() {
		if err != nil {
			line.close(err)
		}
	}()
	deploy := f.option("ssh_key_deploy")
	line.client, err = f.dial(r, line, 0)
	if errors.Is(err, sshclient.ErrDenied) && r.Password == "" && len(r.Identities) > 0 {
		if r.Password = m.offerKey(r); r.Password != "" {
			m.Password, deploy = r.Password, true
			line.client, err = f.dial(r, line, 0)
		}
	}
	if err != nil {
		return nil, err
	}
	go line.watch()
	if deploy {
		err = deployKey(f.ctx, line, r)
	}
	return line, cmp.Or(err, line.forwardAgent())
}

// offerKey returns the password with which to deploy the key, or "".
func (m *Member) offerKey(r *route) string {
	f := m.fleet
	f.asking.Lock()
	defer f.asking.Unlock()
	if !f.confirm(fmt.Sprintf("Permission denied for host %s, do you want to deploy the salt-ssh key? (password required):\n[Y/n] ", m.ID), true) {
		return ""
	}
	password, _ := f.Ask(fmt.Sprintf("Password for %s@%s: ", r.User, m.ID), true) // With no answer, the refusal stands.
	return password
}
