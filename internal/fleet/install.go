package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"pinch/internal/binaries"
	"pinch/internal/diag"
	"pinch/internal/sshclient"
	"pinch/internal/system"
	"pinch/internal/words"
)

// CacheName is the agent's cachedir, within the folder that holds it.
const CacheName = "pinch-cache"

// functions are defined first. All work is done from within the folder, once
// it is checked, so nobody can put another in its place.
const functions = `fail() { echo "$*" >&2; exit 1; }
enter() {
	cd -P "${1%/*}/" && parent=${PWD%/} && cd -P "./${1##*/}" || exit
	[ "$PWD" = "$parent/${1##*/}" ] || fail "$1 is a symbolic link"
	set -- "$1" $(LC_ALL=C ls -ldn .)
	[ "$4" = "$me" ] || [ "$4" = "${SUDO_UID:-$me}" ] || fail "$1 belongs to another user ($4)"
	case $2 in d????-??-*) ;; *) fail "other users can write to $1 ($2)" ;; esac
}
wipe() (
	[ -d "$1" ] && enter "$1" && rm -rf pinch-bin-* pinch-upload.* ` + CacheName + ` && cd .. && rmdir "./${1##*/}"
) 2>/dev/null
start=$PWD me=$(id -u)
trap 'exit 1' HUP INT TERM PIPE
`

const survey = `[ -e "$folder" ] || (umask 077 && mkdir -p "$folder") || exit
enter "$folder"
command -v gzip >/dev/null && unpack='gzip -dc' || unpack=cat
echo ` + mark + ` $(uname -sm) ${unpack% *} $(LC_ALL=C ls -lnd pinch-bin-* 2>/dev/null)
`

// receive must exit on any failure: the shell would take what is left of the upload for commands.
const receive = `draft=pinch-upload.$$
for old in pinch-bin-*; do [ "$old" = "$binary" ] || rm -f "$old"; done
true >"$draft" && chmod 700 "$draft" || exit
[ -x "$draft" ] || fail "programs cannot run from $folder, which is mounted noexec; thin_dir names another folder"
echo ` + mark + `
head -c "$sent" | $unpack >"$draft" && [ $(wc -c <"$draft") = "$size" ] && mv -f "$draft" "$binary" || fail "cannot store pinch in $folder"
echo ` + mark

// payload is pinch for one architecture.
type payload struct {
	*binaries.Executable
	name   string
	packed func() ([]byte, error)
}

// payloads are found, hashed and compressed once for a process.
type payloads struct{ sync.Map }

func (f *Fleet) payload(machine string) (*payload, error) {
	arch, err := binaries.Arch(machine)
	if err != nil {
		return nil, err
	}
	all := system.Shared(f.c.Host, func() *payloads { return &payloads{} })
	get, _ := all.LoadOrStore(arch, sync.OnceValues(func() (*payload, error) {
		executable, err := binaries.Find(arch)
		if err != nil {
			return nil, err
		}
		f.c.Host.AtExit(executable.Close)
		p, hash := &payload{Executable: executable}, sha256.New()
		_, err = io.Copy(hash, p.plain())
		p.name, p.packed = fmt.Sprintf("pinch-bin-%.16x", hash.Sum(nil)), sync.OnceValues(p.pack)
		return p, err
	}))
	return get.(func() (*payload, error))()
}

func (p *payload) plain() io.Reader { return io.NewSectionReader(p, 0, p.Size()) }

func (p *payload) pack() ([]byte, error) {
	packed := bytes.NewBuffer(make([]byte, 0, p.Size()/2))
	packer := gzip.NewWriter(packed)
	_, err := io.Copy(packer, p.plain())
	err = errors.Join(err, packer.Close())
	return packed.Bytes(), err
}

func (m *Member) wipes() bool { return m.fleet.option("ssh_wipe") || m.fleet.option("rand_thin_dir") }

func usualFolder(user string) string {
	return "/var/tmp/." + strings.ReplaceAll(user, "/", "_") + "_pinch_salt"
}

// folder is where pinch stays between runs. It belongs to the user who runs it.
func (m *Member) folder() string {
	switch {
	case m.Folder != "":
		return path.Clean(m.Folder)
	case m.Sudo:
		return usualFolder(cmp.Or(m.SudoUser, "root"))
	}
	return usualFolder(m.line.user)
}

func (m *Member) preamble() string {
	script, folder, atExit := functions, m.folder(), `rm -f "$draft"`
	if m.Path != "" {
		script = "export PATH=" + strings.ReplaceAll(sshclient.Quote(m.Path), "$PATH", `'"$PATH"'`) + "\n" + script
	}
	if m.Umask != nil {
		script += fmt.Sprintf("umask %03o\n", m.Umask.Mode())
	}
	if m.fleet.option("rand_thin_dir") {
		script += "wipe " + sshclient.Quote(folder) + "\nwipe " + sshclient.Quote(usualFolder(m.line.user)) + "\n"
		folder = "/tmp/." + rand.Text() + "_salt"
	}
	if m.wipes() {
		atExit = `wipe "$folder"`
	}
	return script + "draft= folder=" + sshclient.Quote(folder) + "\ntrap '" + atExit + "' EXIT\n"
}

// startAgent returns a shell that has become an agent.
func (m *Member) startAgent() (_ *shell, err error) {
	defer context.AfterFunc(m.fleet.ctx, func() { m.line.close(context.Cause(m.fleet.ctx)) })()
	sh, err := m.openShell()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			sh.await()
			sh.close()
		}
	}()
	facts, err := sh.ask(m.preamble() + survey)
	if err != nil {
		return nil, err
	}
	if len(facts) < 3 || facts[0] != "Linux" {
		return nil, fmt.Errorf("pinch runs on Linux, and this is '%s'", strings.Join(facts[:min(2, len(facts))], " "))
	}
	p, err := m.fleet.payload(facts[1])
	if err != nil {
		return nil, err
	}
	// In a line of ls, three words of date part the size from the name.
	at := slices.Index(facts, p.name)
	if at < 4 || facts[at-4] != strconv.FormatInt(p.Size(), 10) || m.fleet.option("regen_thin") {
		m.fleet.c.Log.Infof("%s: Sending pinch", m.ID)
		if err := upload(sh, p, facts[2] == "gzip"); err != nil {
			return nil, err
		}
	}
	start := "./" + p.name + ` agent --guest="$start"; exit`
	if !m.wipes() {
		start = "exec " + start
	}
	return sh, sh.say(start)
}

func upload(sh *shell, p *payload, compressed bool) error {
	data, size := p.plain(), p.Size()
	if compressed {
		packed, err := p.packed()
		if err != nil {
			return err
		}
		data, size = bytes.NewReader(packed), int64(len(packed))
	}
	if _, err := sh.ask(fmt.Sprintf("binary=%s sent=%d size=%d\n%s", p.name, size, p.Size(), receive)); err != nil {
		return err
	}
	if _, err := io.Copy(sh, data); err != nil {
		return sh.explain(errShellEnded)
	}
	_, err := sh.hear()
	return err
}

// preFlight runs the roster's script as the login user, if pinch is not there yet. It may be what installs sudo.
func (m *Member) preFlight() error {
	if m.PreFlight == "" {
		return nil
	}
	source, err := diag.ReadFile(sshclient.ExpandHome(m.PreFlight))
	if err != nil {
		return fmt.Errorf("ssh_pre_flight: %w", err)
	}
	arguments := m.PreFlightArgs
	if len(arguments) == 1 {
		arguments = strings.Fields(arguments[0])
	}
	script := "exec " + words.Join(append([]string{"/bin/sh", "-c", strings.ReplaceAll(source.Text, "\r\n", "\n"), path.Base(m.PreFlight)}, arguments...)) + " </dev/null\n"
	if !m.fleet.option("ssh_run_pre_flight") {
		script = "[ -e " + sshclient.Quote(m.folder()) + " ] || " + script
	}
	result, err := m.line.run(m.fleet.ctx, "/bin/sh", script)
	if err := cmp.Or(err, result.failure()); err != nil {
		return fmt.Errorf("ssh_pre_flight %s failed: %w", m.PreFlight, err)
	}
	return nil
}
