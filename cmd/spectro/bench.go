package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/internal/bench"
	"github.com/spectro/spectro/kernels"
)

func newBenchCommand(a *app) *cobra.Command {
	var backend kernels.Backend
	var adapter string
	var asJSON, list bool
	cmd := &cobra.Command{
		Use:   "bench [PATTERN...]",
		Short: "Time the transforms and other kernels on this machine",
		Long: `Bench times each case whose name matches one of the regular expressions, or
all cases. A time is the median of five rounds after a warm-up, on random data
that most cases keep on the device. The error is the result's relative L2 error.

A CPU or a small GPU is given less data than a large GPU, so compare devices by
GB/s: the bytes that a case must read and write, over its time. The case "copy"
is the ceiling for work that is bound by memory.`,
		Example: `  spectro bench
  spectro bench --device cpu copy '^fft/(400|1024)$'
  spectro bench --json stft > results.jsonl`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			pattern, err := regexp.Compile(strings.Join(patterns, "|"))
			if err != nil {
				return console.Usage(err)
			}
			cases := bench.Match(pattern)
			if len(cases) == 0 {
				return console.Usagef("no case matches %q; --list names them all", pattern)
			}
			width, names := len("case"), ""
			for _, c := range cases {
				width, names = max(width, len(c.Name)), names+c.Name+"\n"
			}
			if list {
				return a.Print(names)
			}

			dev, err := device.Open(backend, adapter)
			if err != nil {
				return err
			}
			defer dev.Close()
			return bench.Run(cmd.Context(), dev, cases, func(r bench.Result) error {
				if asJSON {
					return console.PrintJSON(a.Console, r)
				}
				return a.Print(benchRow(r, width, r.Name == cases[0].Name))
			})
		},
	}
	flags.Enum(cmd, &backend, "device", []kernels.Backend{kernels.Auto, kernels.GPU, kernels.CPU},
		"what to time; auto is a hardware GPU if there is one")
	flags.Group(cmd, flags.General, "device")
	device.AddAdapterFlag(cmd, &adapter)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().BoolVar(&list, "list", false, "only name the cases")
	cmd.MarkFlagsMutuallyExclusive("json", "list")
	return cmd
}

// benchRow returns a line of the table, after the table's head if it is the first.
func benchRow(r bench.Result, width int, first bool) string {
	var b strings.Builder
	row := func(name, ms, rate, flops, relErr string) {
		b.WriteString(strings.TrimRight(fmt.Sprintf("%-*s %10s %8s %9s %8s", width, name, ms, rate, flops, relErr), " ") + "\n")
	}
	cell := func(format string, v float64) string {
		if v == 0 {
			return ""
		}
		return fmt.Sprintf(format, v)
	}
	if first {
		b.WriteString(console.Printable(r.Device) + "\n")
		row("case", "ms", "GB/s", "GFLOP/s", "error")
	}
	if why := cmp.Or(r.Failure, r.Skipped); why != "" {
		verdict := "failed"
		if r.Failure == "" {
			verdict = "skipped"
		}
		fmt.Fprintf(&b, "%-*s %s: %s\n", width, r.Name, verdict, console.Printable(why))
	} else {
		row(r.Name, cell("%.3f", r.Millis), cell("%.2f", r.GBPerSecond()), cell("%.1f", float64(r.Flops)/r.Millis/1e6), cell("%.1e", r.Error))
	}
	return b.String()
}
