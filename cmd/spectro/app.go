package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// An app is one run of the command: its streams and what its files share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	verbose        bool
	command        string // the running command as typed, such as "spectro mel"
	args           []string
	chosen         deviceChoice

	mu         sync.Mutex // guards stderr and the fields below
	progress   *progress
	stdinTaken bool
	unfinished map[*output]struct{}
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, stdout: stdout, stderr: stderr, unfinished: map[*output]struct{}{}}
}

// run carries out a command line and returns the exit status.
func (a *app) run(ctx context.Context, args []string) int {
	root := newRootCommand(a)
	requireShell(root)
	a.args = append([]string{}, args...) // cobra takes nil to mean os.Args
	root.SetArgs(a.args)
	cmd, err := root.ExecuteContextC(ctx)
	_ = a.chosen.dev.Close() // its results are all written
	if err == nil {
		return exitDone
	}
	a.report(err)
	// Whatever fails before a command starts is cobra's verdict on the command line.
	if _, usage := errors.AsType[usageError](err); usage || a.command == "" {
		a.say("", "see '%s --help'", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

func (a *app) report(err error) { a.say("", "%v", err) }

// warnf reports something wrong that did not stop the work.
func (a *app) warnf(format string, args ...any) { a.say("warning: ", format, args...) }

// notef reports something done on the user's behalf.
func (a *app) notef(format string, args ...any) { a.say("note: ", format, args...) }

// verbosef reports only under -v.
func (a *app) verbosef(format string, args ...any) {
	if a.verbose {
		a.say("", format, args...)
	}
}

func (a *app) say(kind, format string, args ...any) {
	lines := strings.Split(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n")
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.progress.erase()
	fmt.Fprintf(a.stderr, "spectro: %s%s\n", kind, strings.Join(lines, "\n  "))
}

// printable spells out the characters of s that could steer a terminal, such as
// an escape in a tag or a file's name.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if steersTerminal(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// steersTerminal reports whether r is a control character or overrides the direction of text.
func steersTerminal(r rune) bool {
	return r < ' ' || r >= 0x7f && r <= 0x9f || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// isTerminal reports whether a standard stream is a terminal.
func isTerminal[S any](stream S) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// abandon removes the outputs being written, before a signal ends the process.
// It keeps the lock, so that none is started or completed afterwards.
func (a *app) abandon() {
	a.mu.Lock()
	a.progress.erase()
	for o := range a.unfinished {
		o.discard()
	}
}
