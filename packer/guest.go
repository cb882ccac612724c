package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/packer-plugin-sdk/packer"
)

// guest is the machine that Packer builds.
type guest struct {
	ctx          context.Context
	communicator packer.Communicator
	ui           packer.Ui

	arch string
	// sudo goes before a command that needs root.
	sudo string
	// work is a private folder on disk, and memory one on a tmpfs.
	work, memory         string
	workFree, memoryFree int64
}

var errLost = errors.New("the connection to the guest was lost")

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// script returns the last line that a script prints. Login scripts may print others.
func (g *guest) script(text string, input io.Reader) (string, error) {
	var stdout, stderr bytes.Buffer
	command := &packer.RemoteCmd{Command: "sh -c " + quote(text), Stdin: input, Stdout: &stdout, Stderr: &stderr}
	if err := g.communicator.Start(g.ctx, command); err != nil {
		return "", fmt.Errorf("%w: %w", errLost, err)
	}
	status := command.Wait()
	lines := strings.Split(strings.TrimSpace(stdout.String()), "\n")
	last := strings.TrimSpace(lines[len(lines)-1])
	switch {
	case status == packer.CmdDisconnect:
		return "", errLost
	case status != 0: // With ssh_pty there is only one stream, and it echoes the input.
		_, cause, _ := strings.Cut(stdout.String()+stderr.String(), failureMark)
		return "", fmt.Errorf("on the guest: %s (status %d)", strings.TrimSpace(cause), status)
	}
	return last, nil
}

// stream shows a command's output as it comes.
func (g *guest) stream(text string) (status int, err error) {
	command := &packer.RemoteCmd{Command: text}
	if err := command.RunWithUi(g.ctx, g.communicator, g.ui); err != nil {
		return 0, err
	}
	if status = command.ExitStatus(); status == packer.CmdDisconnect {
		return 0, fmt.Errorf("%w while pinch ran; did a state reboot it, or stop its network or its sshd?", errLost)
	}
	return status, nil
}

// prepare examines the guest, and makes the two folders.
func (g *guest) prepare(tempDir string, useSudo bool) error {
	answer, err := g.script(shellScript("prepare.sh", map[string]string{"temp_dir": tempDir, "use_sudo": flag(useSudo)}), nil)
	if err != nil {
		return err
	}
	fields := strings.Split(answer, "|")
	if len(fields) != 6 {
		return fmt.Errorf("the guest's shell gave an odd answer: %q", answer)
	}
	g.arch, g.sudo, g.memory, g.work = fields[0], fields[1], fields[4], fields[5]
	g.memoryFree, _ = strconv.ParseInt(fields[2], 10, 64) // Without df, a full disk shows when the upload fails.
	g.workFree, _ = strconv.ParseInt(fields[3], 10, 64)
	return nil
}

func (g *guest) needsRoom(onDisk, inMemory int64) error {
	check := func(folder string, freeKiB, need int64) error {
		if freeKiB >= 0 && freeKiB<<10 < need {
			return fmt.Errorf("no space is left on the guest: %s has %d KiB free, and needs %d", folder, freeKiB, need>>10)
		}
		return nil
	}
	return errors.Join(check(g.work, g.workFree, onDisk), check(g.memory, g.memoryFree, inMemory))
}

func (g *guest) upload(name string, content io.Reader) error {
	if err := g.communicator.Upload(g.work+"/"+name, content, nil); err != nil {
		return fmt.Errorf("cannot upload %s to the guest's %s: %w", name, g.work, err)
	}
	return nil
}

// unpack sends the private archive as a command's input, since some
// communicators upload by way of the disk. As short lines of text it also
// survives ssh_pty.
func (g *guest) unpack(private []byte) error {
	const bytesPerLine = 768
	var text bytes.Buffer
	lines := 0
	for chunk := range slices.Chunk(private, bytesPerLine) {
		text.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
		lines++
	}
	_, err := g.script(shellScript("unpack.sh", map[string]string{"work": g.work, "memory": g.memory, "lines": strconv.Itoa(lines)}), &text)
	return err
}

// abandon removes the folders of a run that will not start. The build fails in any case.
func (g *guest) abandon() { _, _ = g.script("rm -rf "+quote(g.work)+" "+quote(g.memory), nil) }
