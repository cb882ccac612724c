package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// Git runs on the machine that runs Packer, with its user's credentials. The
// guest only gets the result, and pinch there checks the pin and the signature.
func git(ctx context.Context, repository string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"--git-dir", repository}, args...)...)
	command.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", args[0], err, output)
	}
	return string(output), nil
}

// fetch returns a new repository whose FETCH_HEAD is a tag, a branch or a commit.
func fetch(ctx context.Context, remote, ref, scratch string) (string, error) {
	repository, err := os.MkdirTemp(scratch, "git")
	if err == nil {
		_, err = git(ctx, repository, "init", "--quiet", "--bare")
	}
	if err == nil {
		_, err = git(ctx, repository, "fetch", "--quiet", "--no-tags", "--", remote, ref)
	}
	return repository, err
}

func (a archive) addGitBundle(ctx context.Context, name, remote, ref, scratch string) error {
	repository, err := fetch(ctx, remote, ref, scratch)
	if err != nil {
		return fmt.Errorf("cannot fetch git_ref '%s': %w", ref, err)
	}
	bundle, tag := filepath.Join(scratch, name), "refs/tags/"+ref
	if _, err := git(ctx, repository, "update-ref", tag, "FETCH_HEAD"); err != nil {
		return err
	}
	if _, err := git(ctx, repository, "bundle", "create", bundle, tag); err != nil {
		return err
	}
	return a.addFile(name, bundle)
}

// addFormula reads "git::URL//FOLDER?ref=REF", and puts that folder at the top of the tree.
func (a archive) addFormula(ctx context.Context, formula, scratch string) error {
	address, query, _ := strings.Cut(strings.TrimPrefix(formula, "git::"), "?")
	settings, err := url.ParseQuery(query)
	split := strings.LastIndex(address, "//")
	if err != nil || split < 1 || address[split-1] == ':' || !filepath.IsLocal(address[split+2:]) {
		return errors.New("a formula is written git::URL//FOLDER?ref=REF")
	}
	folder := address[split+2:]
	repository, err := fetch(ctx, address[:split], cmp.Or(settings.Get("ref"), "HEAD"), scratch)
	if err != nil {
		return fmt.Errorf("cannot fetch the formula %s: %w", folder, err)
	}
	checkout, err := os.MkdirTemp(scratch, "formula")
	if err == nil {
		_, err = git(ctx, repository, "--work-tree", checkout, "checkout", "--quiet", "FETCH_HEAD", "--", ":/")
	}
	if err != nil {
		return err
	}
	return a.addFolder("salt/"+path.Base(folder), filepath.Join(checkout, folder), nil)
}
