// Package device chooses between the GPU and the CPU by the size of the work, and opens the one that it chose.
package device

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/kernels"
)

// A Choice is the --device flag, and the one device that a run opens.
type Choice struct {
	console *console.Console
	backend kernels.Backend
	once    sync.Once
	dev     *kernels.Device
	err     error
}

// NewChoice returns a choice that explains itself on con.
func NewChoice(con *console.Console) *Choice { return &Choice{console: con} }

// AddFlags adds --device.
func (c *Choice) AddFlags(cmd *cobra.Command) {
	flags.Enum(cmd, &c.backend, "device", []kernels.Backend{kernels.Auto, kernels.GPU, kernels.CPU},
		"where to compute (auto takes whichever finishes sooner)")
	flags.Group(cmd, flags.General, "device")
}

// Open returns the run's device, which the first call chooses for the work w.
func (c *Choice) Open(w Work) (*kernels.Device, error) {
	c.once.Do(func() {
		backend, why := chooseBackend(c.backend, w, runtime.GOMAXPROCS(0))
		if c.dev, c.err = kernels.Open(kernels.Config{Backend: backend}); c.err != nil {
			c.err = console.Fatal(fmt.Errorf("--device %s: %w", c.backend, console.Plainly(c.err)))
			return
		}
		switch info := c.dev.Info(); {
		case info.Backend == kernels.GPU:
			c.console.Verbosef("running on the GPU (%s, %s): %s", info.Name, info.API, why)
		case backend == kernels.Auto:
			c.console.Verbosef("running on the CPU (%d threads): there is no hardware GPU", info.Threads)
		default:
			c.console.Verbosef("running on the CPU (%d threads): %s", info.Threads, why)
		}
	})
	return c.dev, c.err
}

// Close closes the device, if one was opened.
func (c *Choice) Close() error { return c.dev.Close() }

// chooseBackend returns what to open, and why. Auto, which is a hardware GPU if
// there is one, is returned only for work that is worth looking for one.
func chooseBackend(asked kernels.Backend, w Work, processors int) (backend kernels.Backend, why string) {
	switch {
	case asked != kernels.Auto:
		return asked, "--device " + asked.String()
	case !w.known():
		return kernels.CPU, "the input's length is not known"
	}
	cpu, gpu := w.seconds(processors)
	why = fmt.Sprintf("an estimated %.2g s on the CPU, %.2g s on a GPU", cpu, gpu)
	if cpu <= gpu {
		return kernels.CPU, why
	}
	return kernels.Auto, why
}
