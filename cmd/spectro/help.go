package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroups are the headings in the help for the flags that commands share. A
// group applies to the commands that have its first flag.
var flagGroups = []struct {
	heading string
	names   []string
}{
	{"Picture", strings.Fields("width height axis max range colormap theme title caption waveform pool raw")},
	{"Input", strings.Fields("channel start duration")},
	{"Output", strings.Fields("output format bits normalize")},
	{"Many files", strings.Fields("out-dir jobs skip-existing shard")},
	{"General", strings.Fields("help device verbose version")},
}

// groupFlags has the help of root and its commands list flags under headings.
func groupFlags(root *cobra.Command) {
	before, rest, _ := strings.Cut(root.UsageTemplate(), "{{if .HasAvailableLocalFlags}}")
	_, after, _ := strings.Cut(rest, "{{if .HasHelpSubCommands}}")
	root.SetUsageTemplate(before + "{{groupedFlags .}}{{if .HasHelpSubCommands}}" + after)
}

func init() { cobra.AddTemplateFunc("groupedFlags", groupedFlags) }

// groupedFlags lists a command's own flags first, and then each group that it has.
func groupedFlags(cmd *cobra.Command) string {
	const columns = 100
	sets := make([]pflag.FlagSet, 1+len(flagGroups))
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		group := 0
		for i, g := range flagGroups {
			if slices.Contains(g.names, f.Name) && cmd.Flags().Lookup(g.names[0]) != nil {
				group = 1 + i
			}
		}
		sets[group].AddFlag(f)
	})
	var b strings.Builder
	for i := range sets {
		heading := "Flags"
		if i > 0 {
			heading = flagGroups[i-1].heading
		}
		if sets[i].HasFlags() {
			fmt.Fprintf(&b, "\n\n%s:\n%s", heading, strings.TrimRight(sets[i].FlagUsagesWrapped(columns), "\n"))
		}
	}
	return b.String()
}
