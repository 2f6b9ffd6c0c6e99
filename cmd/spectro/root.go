package main

import (
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

var commands []func(*app) *cobra.Command

// register adds a command. Each command's file calls it from init.
func register(newCommand func(*app) *cobra.Command) { commands = append(commands, newCommand) }

// newRootCommand returns a second spectrogram command that also leads to all the others.
func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{}
	var all []*cobra.Command
	for _, newCommand := range commands {
		cmd := newCommand(a)
		all = append(all, cmd)
		if cmd.Name() == "spectrogram" {
			root = newCommand(a)
		}
	}
	root.Use, root.Aliases = "spectro IN...", nil
	root.Short = "Spectrograms, spectra and convolution on the GPU or the CPU"
	root.Long = `Spectro draws spectrograms and spectra of WAV and FLAC recordings, and
convolves, filters and resamples them, on the GPU or the CPU.

Without a command it draws spectrograms: "spectro IN..." is "spectro
spectrogram IN...". An input is a file, a folder, or - for standard input.`
	root.Example = `  spectro speech.wav                      draws speech.png
  spectro night.wav --start 1:30:00 --duration 20s --fmax 12k -o call.pdf
  spectro recordings/ --out-dir pictures --skip-existing
  ffmpeg -i song.mp3 -f wav - | spectro - -o song.png
  spectro mel speech.wav --preset whisper -o features.npy`
	root.Version = version()
	root.Args = rootArgs
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().BoolVarP(&a.verbose, "verbose", "v", false, "say what ran and why")
	root.AddCommand(all...)
	groupFlags(root)

	for _, cmd := range append(all, root) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				a.command = cmd.CommandPath()
				// An empty name is usually a shell variable that was not set.
				for _, name := range []string{"output", "out-dir"} {
					if f := cmd.Flags().Lookup(name); f != nil && f.Changed && f.Value.String() == "" {
						return usagef("--%s is empty; want a name", name)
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
		cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
	}
}

// rootArgs tells a mistyped command from a missing file.
func rootArgs(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("name a recording, as in: spectro speech.wav")
	}
	if _, err := os.Lstat(args[0]); err == nil || args[0] == stdio || strings.ContainsAny(args[0], `./\`) {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 && args[0] != "" {
		return usagef("%q is neither a command nor a file; did you mean %q?", args[0], near[0])
	}
	return usagef("%q is neither a command nor a file", args[0])
}

// inputs accepts exactly the named arguments, or more if the last name ends in "...".
func inputs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usagef("%s is missing; want: %s", strings.TrimSuffix(names[len(args)], "..."), cmd.UseLine())
		case len(args) > len(names) && (len(names) == 0 || !strings.HasSuffix(names[len(names)-1], "...")):
			hint := ""
			if cmd.Flags().Lookup("output") != nil {
				hint = " (an output is named with -o)"
			}
			return usagef("unexpected argument %q%s; want: %s", args[len(names)], hint, cmd.UseLine())
		}
		return nil
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
