package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/kernels"
)

func newDevicesCommand(a *app) *cobra.Command {
	var asJSON, check bool
	var adapter string
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List what can compute here, and check the GPU",
		Long: `Devices lists the GPUs, best first, and then the CPU. If there is no GPU, it
says what to install. --device gpu takes the first GPU listed, and --adapter any
other. --device auto never takes a software one, which is far slower than the
CPU, nor a card that CUDA_VISIBLE_DEVICES hides.

Drivers can miscompile. --check runs each family of kernels, up to the largest
workgroups, on one GPU and on the CPU, and prints their relative difference. It
fails if one is more than rounding explains, or if there is no GPU to check.`,
		Example: `  spectro devices
  spectro devices --check
  spectro devices --check --adapter 1`,
		Args: flags.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if adapter != "" && !check {
				return console.Usagef("--adapter says which GPU to check, so it needs --check")
			}
			adapters, noGPU := kernels.Adapters()
			var devices []deviceReport
			var cpu *kernels.Device
			for i, info := range append(adapters, cpu.Info()) {
				devices = append(devices, reportDevice(i, info))
			}
			var verdict error
			switch {
			case check && noGPU == nil:
				verdict = checkGPU(cmd.Context(), devices, adapter)
			case check:
				verdict = fmt.Errorf("nothing to check: %s", withoutPackage(noGPU))
			case noGPU != nil:
				defer a.Notef("%s", withoutPackage(noGPU))
			}
			for _, d := range devices {
				text := d.text()
				if asJSON {
					line, _ := json.Marshal(d) // its numbers are finite, so nothing can fail
					text = string(line) + "\n"
				}
				if err := a.Print(text); err != nil {
					return err
				}
			}
			return verdict
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().BoolVar(&check, "check", false, "compare each family of GPU kernels with the CPU")
	device.AddAdapterFlag(cmd, &adapter)
	return cmd
}

func withoutPackage(err error) string { return strings.TrimPrefix(err.Error(), "kernels: ") }

// A deviceReport describes an adapter or the CPU.
type deviceReport struct {
	Device         string        `json:"device"`
	Index          int           `json:"index"` // in this list, as --adapter takes it
	Name           string        `json:"name"`
	API            string        `json:"api,omitempty"`
	Software       bool          `json:"software"`
	ArenaBytes     int           `json:"arena_bytes"`
	BufferBytes    int           `json:"buffer_bytes"`
	Threads        int           `json:"threads,omitempty"`
	WorkgroupBytes int           `json:"workgroup_bytes,omitempty"`
	Invocations    int           `json:"invocations,omitempty"`
	Checks         []checkReport `json:"checks,omitempty"`
}

type checkReport struct {
	Name    string   `json:"name"`
	OK      bool     `json:"ok"`
	Error   *float64 `json:"error"` // nil if there is no result, or it holds a NaN
	Limit   float64  `json:"limit"`
	Problem string   `json:"problem,omitempty"`
}

func reportDevice(index int, info kernels.Info) deviceReport {
	d := deviceReport{
		Device: info.Backend.String(), Index: index, Name: info.Name, API: info.API, Software: info.Software,
		ArenaBytes: info.ArenaLimit, BufferBytes: info.BufferLimit,
		WorkgroupBytes: info.WorkgroupBytes, Invocations: info.Invocations,
	}
	if info.Backend == kernels.CPU {
		d.Threads = info.Threads
	}
	return d
}

// checkGPU checks the GPU that opens, and adds the results to its entry in devices.
func checkGPU(ctx context.Context, devices []deviceReport, adapter string) error {
	dev, err := device.Open(kernels.GPU, adapter)
	if err != nil {
		return err
	}
	defer dev.Close()
	results, err := dev.SelfCheck(ctx)
	info := dev.Info()
	devices[info.Index].Checks = reportChecks(results)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s failed the check; update its driver, or use --device cpu", info.Name)
	}
	return err
}

func reportChecks(results []kernels.CheckResult) []checkReport {
	checks := make([]checkReport, len(results))
	for i, r := range results {
		checks[i] = checkReport{Name: r.Name, OK: r.Err == nil, Limit: r.Limit}
		if !math.IsInf(r.RelErr, 0) {
			checks[i].Error = &r.RelErr
		}
		if r.Err != nil {
			checks[i].Problem = withoutPackage(r.Err)
		}
	}
	return checks
}

func (d deviceReport) text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s  %s: ", d.Device, console.Printable(d.Name))
	if d.Threads > 0 {
		fmt.Fprintf(&b, "%d threads\n", d.Threads)
		return b.String()
	}
	fmt.Fprintf(&b, "adapter %d, ", d.Index)
	if d.Software {
		b.WriteString("software ")
	}
	fmt.Fprintf(&b, "%s, buffers of up to %.0f MiB, workgroups of %d invocations and %d KiB\n",
		d.API, float64(d.BufferBytes)/(1<<20), d.Invocations, d.WorkgroupBytes>>10)
	for _, c := range d.Checks {
		if c.OK {
			fmt.Fprintf(&b, "     ok      %-26s %.1e\n", c.Name, *c.Error)
		} else {
			fmt.Fprintf(&b, "     FAILED  %-26s %s\n", c.Name, console.Printable(c.Problem))
		}
	}
	return b.String()
}
