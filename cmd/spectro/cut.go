package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
)

func newCutCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cut IN...",
		Short: "Copy a part of a recording, bit for bit",
		Long: `Cut copies the selected time and channels in the recording's own sample format,
with its tags. The start time in them is moved to that of the part, and one that
was only in the name is put there. A lossy format, or a mix, becomes float.`,
		Example: `  spectro cut night.wav --start 1:30:00 --duration 20s -o owl.wav
  spectro cut array.flac --start 10 --end 12.5 --channel 1,3 -o pair.flac`,
		Args: flags.Args("IN..."),
	}
	ar := archive.New(a.Env, cmd, output.AudioFormats...)
	cmd.Flag("device").Hidden = true // there is nothing to compute
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return ar.Run(cmd.Context(), args, nil, func(ctx context.Context, j archive.Job) error {
			defer j.In.Report()
			j.In.TagStart(j.In.StatedStart())
			return j.Out.Excerpt(ctx, j.In)
		})
	}
	return cmd
}
