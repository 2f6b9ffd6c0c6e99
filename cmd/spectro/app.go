package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
)

// Exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// An app is one run of the command.
type app struct {
	archive.Env
	args []string // the command line, without the program's name
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	con := &console.Console{Stdin: stdin, Stdout: stdout, Stderr: stderr}
	return &app{Env: archive.Env{Console: con, Outputs: output.NewSet(con), Device: device.NewChoice(con)}}
}

// run carries out a command line and returns the exit status.
func (a *app) run(ctx context.Context, args []string) int {
	root := newRootCommand(a)
	requireShell(root)
	requireTopic(root)
	a.args = append([]string{}, args...) // cobra takes nil to mean os.Args
	root.SetArgs(a.args)
	cmd, err := root.ExecuteContextC(ctx)
	_ = a.Device.Close() // its results are all written
	if err == nil {
		return exitDone
	}
	a.Report(err)
	// Whatever fails before a command starts is cobra's verdict on the command line.
	if console.IsUsage(err) || a.Command == "" {
		a.Report(fmt.Errorf("see '%s --help'", cmd.CommandPath()))
		return exitUsage
	}
	return exitFailed
}
