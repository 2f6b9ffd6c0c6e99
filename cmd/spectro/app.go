package main

import (
	"context"
	"errors"
	"io"
	"sync"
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

// abandon removes the outputs being written, before a signal ends the process.
// It keeps the lock, so that none is started or completed afterwards.
func (a *app) abandon() {
	a.mu.Lock()
	a.progress.erase()
	for o := range a.unfinished {
		o.discard()
	}
}
