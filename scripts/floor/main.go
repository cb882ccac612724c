// Floor makes the system calls and starts the children that the first boot of
// scripts/benchmark needs, and does nothing else: no program can be much faster.
//
// usage: floor WORK
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func main() {
	work := os.Args[1]
	read("/var/lib/dpkg/status")
	check(unix.Mkdir(work+"/out", 0o755))
	roles, err := filepath.Glob(work + "/srv/role*")
	check(err)
	for _, role := range roles {
		apply(role, work+"/out/"+filepath.Base(role))
	}
	out, err := unix.Open(work+"/out", unix.O_RDONLY, 0)
	check(err)
	check(unix.Syncfs(out))
}

func apply(role, out string) {
	for _, name := range []string{"init.sls", "map.jinja", "defaults.yaml", "site.conf.j2"} {
		read(role + "/" + name)
	}
	look(out)
	check(unix.Mkdir(out, 0o755))
	for n := range 8 {
		write(fmt.Sprintf("%s/site-%d.conf", out, n), 966)
	}
	write(out+"/main.conf", 20)
	read(out + "/main.conf")
	write(out+"/main.conf.bak", 20)
	write(out+"/main.conf", 19)
	look(out + "/current")
	check(unix.Symlink("site-0.conf", out+"/current"))
	look(out + "/ready")
	run("touch " + out + "/ready")
	run("true")
}

func read(path string) {
	_, err := os.ReadFile(path)
	check(err)
}

// look is how a state learns that it has work to do.
func look(path string) { _ = unix.Lstat(path, new(unix.Stat_t)) }

// write is all or nothing, as pinch's writes must be.
func write(path string, size int) {
	look(path)
	fd, err := unix.Open(path+"~", unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o640)
	check(err)
	_, err = unix.Write(fd, make([]byte, size))
	check(err)
	check(unix.Close(fd))
	check(unix.Rename(path+"~", path))
}

// run reads both streams, which the result of a state holds.
func run(command string) {
	var stdout, stderr [2]int
	check(unix.Pipe2(stdout[:], unix.O_CLOEXEC))
	check(unix.Pipe2(stderr[:], unix.O_CLOEXEC))
	shell := cmp.Or(os.Getenv("SHELL"), "/bin/sh") // As for the shell grain.
	pid, err := syscall.ForkExec(shell, []string{shell, "-c", command}, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, uintptr(stdout[1]), uintptr(stderr[1])}})
	check(err)
	for _, pipe := range [][2]int{stdout, stderr} {
		check(unix.Close(pipe[1]))
		_, err = unix.Read(pipe[0], make([]byte, 1))
		check(errors.Join(err, unix.Close(pipe[0])))
	}
	var status unix.WaitStatus
	_, err = unix.Wait4(pid, &status, 0, nil)
	if check(err); status.ExitStatus() != 0 {
		log.Fatalf("%s failed", command)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
