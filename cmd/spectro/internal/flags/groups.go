package flags

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A Heading is what the help lists a flag under.
type Heading string

// The headings. A flag that is under none is the command's own.
const (
	Own       Heading = "Flags"
	Picture   Heading = "Picture" // refused when the result is numbers
	Input     Heading = "Input"
	Output    Heading = "Output"
	ManyFiles Heading = "Many files"
	General   Heading = "General"
)

const headingKey = "heading"

// Group puts the named flags, which cmd must have, under a heading.
func Group(cmd *cobra.Command, h Heading, names ...string) {
	for _, name := range names {
		f := cmd.Flag(name)
		if f.Annotations == nil {
			f.Annotations = map[string][]string{}
		}
		f.Annotations[headingKey] = []string{string(h)}
	}
}

// Under returns the names of the flags under a heading.
func Under(cmd *cobra.Command, h Heading) (names []string) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if headingOf(f) == h {
			names = append(names, f.Name)
		}
	})
	return names
}

func headingOf(f *pflag.Flag) Heading {
	if h := f.Annotations[headingKey]; h != nil {
		return Heading(h[0])
	}
	if f.Annotations[cobra.FlagSetByCobraAnnotation] != nil {
		return General
	}
	return Own
}

// Usage is for cobra's SetUsageFunc: it prints the part of the help that follows the description.
func Usage(cmd *cobra.Command) error {
	const columns = 100
	var b strings.Builder
	section := func(heading Heading, text string) {
		if text != "" {
			fmt.Fprintf(&b, "\n%s:\n%s\n", heading, strings.TrimRight(text, "\n"))
		}
	}
	list := func(heading Heading, group string) {
		var lines string
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group && !sub.Hidden {
				lines += fmt.Sprintf("  %-*s  %s\n", sub.NamePadding(), sub.Name(), sub.Short)
			}
		}
		section(heading, lines)
	}
	if !cmd.HasParent() { // its flags are those of spectrogram, and would fill the screen
		section("Usage", "  spectro COMMAND ... [flags]\n  spectro IN... [flags]        short for \"spectro spectrogram IN...\"")
		section("Examples", cmd.Example)
		for _, group := range cmd.Groups() {
			list(Heading(group.Title), group.ID)
		}
		b.WriteString("\n\"spectro COMMAND --help\" has a command's flags, and \"spectro --version\" the version.\n")
	} else {
		section("Usage", "  "+cmd.UseLine())
		section("Examples", cmd.Example)
		list("Commands", "")
		for _, h := range []Heading{Own, Picture, Input, Output, ManyFiles, General} {
			var set pflag.FlagSet
			for _, name := range Under(cmd, h) {
				set.AddFlag(cmd.Flag(name))
			}
			section(h, set.FlagUsagesWrapped(columns))
		}
	}
	_, err := io.WriteString(cmd.OutOrStderr(), b.String()[1:])
	return err
}
