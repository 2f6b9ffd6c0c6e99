package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/viewer"
)

type viewCommand struct {
	*app
	selection input.Selection
	zone      clock.Zone
	units     analysis.Units
	port      int
	noOpen    bool
}

func newViewCommand(a *app) *cobra.Command {
	c := &viewCommand{app: a}
	cmd := &cobra.Command{
		Use:   "view IN...",
		Short: "Zoom through recordings in the browser, listen, and label",
		Long: `View serves a page on which to zoom from hours down to single samples, play and
save selections, and step through or draw boxes. It prints the page's address,
opens it, and runs until it is interrupted.

It listens only on this machine, answers only at that address, and writes nothing.
From another machine, forward the same port: ssh -L 8000:127.0.0.1:8000 HOST`,
		Example: `  spectro view night.wav
  spectro view recordings/ --timezone Europe/Berlin
  spectro view band.cu8 --input-rate 2.4M --center 433.92M --port 8000 --no-open`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.selection.AddFormatFlags(cmd)
	c.selection.AddIQFlags(cmd)
	c.zone.AddFlag(cmd)
	c.units.AddFlags(cmd)
	flags.Count(cmd, &c.port, "port", 0, 65535, "port to listen on (default a free one)")
	cmd.Flags().BoolVar(&c.noOpen, "no-open", false, "only print the address")
	return cmd
}

func (c *viewCommand) execute(cmd *cobra.Command, args []string) error {
	files, err := c.recordings(args)
	if err != nil {
		return err
	}
	shared := map[string][]string{}
	for _, other := range cmd.Root().Commands() {
		shared[other.Name()] = c.sharedFlags(cmd, other)
	}
	server, err := viewer.Listen(viewer.Config{
		Files: files, Zone: c.zone, Units: c.units, Flags: shared, Run: runQuietly,
		Open: func(name string) (*input.Input, error) { return input.Open(c.Console, name, c.selection) },
	}, c.port)
	if err != nil {
		return err
	}
	if err := c.Print(server.URL() + "\n"); err != nil {
		return err
	}
	if ticket := server.Ticket(); !c.noOpen {
		browser.Stdout, browser.Stderr = nil, nil
		go func() {
			if err := browser.OpenURL(ticket); err != nil {
				c.Notef("no browser could be started; open the address in one")
			}
		}()
	}
	return server.Serve(cmd.Context())
}

// recordings returns the files to list. One that is named must open; one in a
// folder shows its error when it is chosen.
func (c *viewCommand) recordings(args []string) ([]string, error) {
	for _, arg := range args {
		if stat := input.Stat(arg); arg == console.Stdio || stat != nil && !stat.IsDir() && !stat.Mode().IsRegular() {
			return nil, console.Usagef("%s is a pipe, which can be read only once; save it as a file to view it", arg)
		}
	}
	found, folders := c.selection.Find(c.Console, args, "")
	var files []string
	for _, r := range found {
		if r.Err != nil && len(found) > 1 {
			c.Warnf("%v", console.About(r.Path, r.Err))
			continue
		}
		if r.Err != nil || !folders {
			in, err := r.Open(c.Console, c.selection)
			if err != nil {
				return nil, err
			}
			in.Close()
		}
		files = append(files, r.Path)
	}
	if files == nil {
		return nil, errors.New("there is no recording to view")
	}
	return files, nil
}

// sharedFlags returns the flags that view was given and that another command has too, as they were typed.
func (c *viewCommand) sharedFlags(view, other *cobra.Command) (shared []string) {
	_ = view.Flags().ParseAll(c.args, func(f *pflag.Flag, value string) error { // they have been parsed once
		if other.Flags().Lookup(f.Name) != nil && f.Name != "verbose" {
			shared = append(shared, strings.TrimSuffix("--"+f.Name+"="+value, "=true"))
		}
		return nil
	})
	return shared
}

// runQuietly carries out a command line in this process, and returns its messages if it fails.
func runQuietly(ctx context.Context, args []string, stdout io.Writer) error {
	var messages strings.Builder
	if newApp(nil, stdout, &messages).run(ctx, args) != exitDone {
		return errors.New(messages.String())
	}
	return nil
}
