package report

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
)

// A Report is what was measured in one recording.
type Report interface {
	Text() string
	JSON() (string, error)
	// Write draws the report, or writes its numbers. It returns the lines that say what is absent from them.
	Write(out *output.Output, style *picture.Flags) (absent []string, err error)
}

// A Command prints a report on each recording, or writes each to a file.
type Command struct {
	*archive.Archive
	picture picture.Flags
	AsJSON  bool
}

// AddFlags adds those of an archive and a picture, and --json.
func (c *Command) AddFlags(env archive.Env, cmd *cobra.Command) {
	c.Archive = archive.NewOnCPU(env, cmd, output.AnalysisFormats...)
	c.picture.AddFlags(cmd)
	cmd.Flags().BoolVar(&c.AsJSON, "json", false, "print one JSON object a line, with null for what cannot be measured")
}

// ToFiles reports whether a flag asks for files.
func ToFiles(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("output") || cmd.Flags().Changed("out-dir") || cmd.Flags().Changed("format")
}

// Run measures the recordings that args name, and prints the reports or writes them to files.
func (c *Command) Run(cmd *cobra.Command, args []string, toFiles bool, measure archive.Measure[Report]) error {
	if !toFiles {
		if err := flags.Refuse(cmd, "is for a result in a file; name one with -o", append(flags.Under(cmd, flags.Picture), "skip-existing")...); err != nil {
			return err
		}
		return archive.Collect(cmd.Context(), c.Batch, c.Find(args), nil, measure, func(r Report) error {
			if !c.AsJSON {
				return c.Print(r.Text())
			}
			line, err := r.JSON()
			return cmp.Or(err, c.Print(line))
		})
	}
	if _, err := c.picture.Drawn(&c.Destination); err != nil {
		return err
	}
	return c.Archive.Run(cmd.Context(), args, nil, func(ctx context.Context, j archive.Job) error {
		r, err := measure(ctx, j.In, nil)
		if err != nil {
			return err
		}
		absent, err := r.Write(j.Out, &c.picture)
		for _, line := range absent {
			c.Notef("%s: %s", j.In.Name, line)
		}
		if err != nil || !c.AsJSON {
			return err
		}
		line, err := r.JSON()
		return cmp.Or(err, c.PrintBeside(&c.Destination, line))
	})
}
