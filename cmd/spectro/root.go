package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
)

type newCommand func(*app) *cobra.Command

// A task is a heading in the help.
type task struct {
	title    string
	commands []newCommand
}

// tasks returns every command, as the help lists them.
func tasks() []task {
	return []task{
		{"Look", []newCommand{newSpectrogramCommand, newViewCommand, newPSDCommand, newInfoCommand}},
		{"Features for models", []newCommand{newMelCommand, newCQTCommand}},
		{"Survey", []newCommand{newTimelineCommand, newDetectCommand}},
		{"Measure", []newCommand{
			newLevelsCommand, newSweepCommand, newDeconvolveCommand, newResponseCommand, newRoomCommand, newDistortionCommand, newTransferCommand,
		}},
		{"Process", []newCommand{newCutCommand, newFilterCommand, newResampleCommand, newConvolveCommand}},
		{machine, []newCommand{newDevicesCommand, newBenchCommand}},
	}
}

const machine = "This machine"

func init() { cobra.EnableCommandSorting = false }

// newRootCommand returns a second spectrogram command that also leads to all the others.
func newRootCommand(a *app) *cobra.Command {
	root := newSpectrogramCommand(a)
	var all []*cobra.Command
	for _, task := range tasks() {
		root.AddGroup(&cobra.Group{ID: task.title, Title: task.title})
		for _, newCommand := range task.commands {
			cmd := newCommand(a)
			cmd.GroupID, all = task.title, append(all, cmd)
		}
	}
	root.SetCompletionCommandGroupID(machine)
	root.Use, root.Aliases = "spectro IN...", nil
	root.Short = "Spectrograms, spectra and convolution on the GPU or the CPU"
	root.Long = `Spectro draws, measures and processes recordings, on the GPU or the CPU.
An input is a file, a folder, or - for standard input.`
	root.Example = `  spectro speech.wav                      draws speech.png
  spectro view night.wav                  opens it in the browser
  spectro recordings/ --out-dir pictures  draws each file`
	root.Version = version()
	root.Args = rootArgs
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.PersistentFlags().BoolVarP(&a.Verbose, "verbose", "v", false, "say what ran and why")
	root.AddCommand(all...)
	flags.Group(root, flags.General, "verbose")
	root.SetUsageFunc(flags.Usage)

	for _, cmd := range append(all, root) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				a.Command = cmd.CommandPath()
				// An empty name is usually a shell variable that was not set.
				for _, name := range []string{"output", "out-dir"} {
					if f := cmd.Flags().Lookup(name); f != nil && f.Changed && f.Value.String() == "" {
						return console.Usagef("--%s is empty; want a name", name)
					}
				}
				return run(cmd, args)
			}
		}
	}
	return root
}

// requireShell adds cobra's completion command, and makes an unknown shell wrong
// usage. Cobra would print help in place of the script, and succeed.
func requireShell(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error {
			return console.Usagef("name a shell: bash, zsh, fish or powershell")
		}
	}
}

// requireTopic adds cobra's help command, and makes an unknown topic wrong usage.
// Cobra would take it for a recording, print the root's help, and succeed.
func requireTopic(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			if _, rest, _ := root.Find(topic); len(rest) > 0 {
				return console.Usagef("there is no help on %q%s", rest[0], suggestion(root, rest[0]))
			}
			return nil
		}
	}
}

// suggestion offers the command that a word resembles, if any.
func suggestion(root *cobra.Command, word string) string {
	if near := root.SuggestionsFor(word); len(near) > 0 && word != "" {
		return fmt.Sprintf("; did you mean %q?", near[0])
	}
	return ""
}

// rootArgs tells a mistyped command from a missing file.
func rootArgs(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return console.Usagef("name a recording, as in: spectro speech.wav")
	}
	if _, err := os.Lstat(args[0]); err == nil || args[0] == console.Stdio || strings.ContainsAny(args[0], `./\*?`) {
		return nil
	}
	return console.Usagef("%q is neither a command nor a file%s", args[0], suggestion(root, args[0]))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
