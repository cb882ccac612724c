// Package shell runs the commands and scripts that a tree writes, with Salt's
// options. The cmd states, the cmd functions and the guards of all states share it.
package shell

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Options are the arguments that every way of running a command takes.
type Options struct {
	Cwd             string       `arg:"cwd=None" doc:"The working directory. By default the user's home."`
	Stdin           *string      `arg:"stdin=None" doc:"Text for standard input. A backslash and an n become a newline."`
	Runas           string       `arg:"runas=None" doc:"The user to run as, with that user's login environment."`
	Group           string       `arg:"group=None" doc:"The group to run as."`
	Shell           string       `arg:"shell=None" doc:"The shell. By default the shell grain."`
	PythonShell     *bool        `arg:"python_shell=None" doc:"Whether a shell reads the command. By default not, in a call from a template."`
	Env             Environment  `arg:"env=None" doc:"More environment variables."`
	CleanEnv        bool         `arg:"clean_env=False" doc:"Pass only the variables of env."`
	Template        string       `arg:"template=None" doc:"A template engine that renders the command or the script first."`
	Rstrip          bool         `arg:"rstrip=True" doc:"Drop white space from the end of the output."`
	Umask           *Umask       `arg:"umask=None" doc:"The umask, in octal."`
	OutputEncoding  string       `arg:"output_encoding=None" doc:"The encoding of the output, such as utf-16 or cp1252. One that pinch lacks, such as shift_jis, is refused."`
	OutputLoglevel  string       `arg:"output_loglevel=debug" doc:"With quiet, neither the command nor its output is logged."`
	HideOutput      bool         `arg:"hide_output=False" doc:"Report empty output."`
	Timeout         float64      `arg:"timeout=None" doc:"Seconds after which the command and all that it started are ended."`
	ResetLocale     bool         `arg:"reset_system_locale=True" doc:"Run in the C locale."`
	IgnoreRetcode   bool         `arg:"ignore_retcode=False" doc:"Do not log a failure."`
	Saltenv         string       `arg:"saltenv=None" doc:"The environment of a script or a template's imports."`
	UseVT           bool         `arg:"use_vt=False" doc:"Show the output as it comes, even without -l info."`
	RedirectStderr  *bool        `arg:"redirect_stderr=None" doc:"Send standard error to standard output."`
	Background      bool         `arg:"bg=False" doc:"Start the command and do not wait."`
	PrependPath     string       `arg:"prepend_path=None" doc:"Folders to put first in PATH."`
	SuccessRetcodes CommaList    `arg:"success_retcodes=None" doc:"More exit codes that count as success."`
	SuccessStdout   CommaList    `arg:"success_stdout=None" doc:"Texts whose presence in standard output counts as success."`
	SuccessStderr   CommaList    `arg:"success_stderr=None" doc:"Texts whose presence in standard error counts as success."`
	RawNewlines     bool         `arg:"stdin_raw_newlines=False" doc:"Leave a backslash and an n in stdin as they are."`
	_               call.Ignored `arg:"password=None"`
	_               call.Ignored `arg:"encoded_cmd=False"`
	_               call.Ignored `arg:"log_callback=None"`
}

// Environment is NAME=value settings. As an argument it is a dict, or a list of dicts.
type Environment []string

// Unpack reads the argument.
func (e *Environment) Unpack(v value.Value) error {
	if !value.Truth(v) {
		return nil
	}
	if _, isText := v.(value.String); isText {
		return call.Expected("a dictionary, or a list of 'NAME: value'", v)
	}
	settings, err := nested.FromDictList(v)
	for name, setting := range settings.All() {
		if value.IsNone(setting) {
			setting = value.String("")
		}
		*e = append(*e, value.Str(name)+"="+value.Str(setting))
	}
	return err
}

// CommaList is a list, or one text with commas between its items.
type CommaList []string

// Unpack reads the argument.
func (l *CommaList) Unpack(v value.Value) error {
	text, isText := v.(value.String)
	if !isText {
		return call.Unpack((*[]string)(l), v)
	}
	for item := range strings.SplitSeq(string(text), ",") {
		if item = strings.TrimSpace(item); item != "" {
			*l = append(*l, item)
		}
	}
	return nil
}

// Umask is a umask, written in octal digits as a number or as text.
type Umask fs.FileMode

// Unpack reads the argument.
func (u *Umask) Unpack(v value.Value) error {
	bits, err := strconv.ParseUint(strings.TrimPrefix(value.Str(v), "0o"), 8, 9)
	if err != nil {
		return fmt.Errorf("Invalid umask: %s", value.Str(v))
	}
	*u = Umask(bits)
	return nil
}

// Mode returns the bits.
func (u Umask) Mode() fs.FileMode { return fs.FileMode(u) }
