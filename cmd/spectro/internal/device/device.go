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

// A Choice is the --device and --adapter flags, and the one device that a run opens.
type Choice struct {
	console *console.Console
	backend kernels.Backend
	adapter string
	once    sync.Once
	dev     *kernels.Device
	err     error
}

// NewChoice returns a choice that explains itself on con.
func NewChoice(con *console.Console) *Choice { return &Choice{console: con} }

// AddFlags adds --device and --adapter.
func (c *Choice) AddFlags(cmd *cobra.Command) {
	flags.Enum(cmd, &c.backend, "device", []kernels.Backend{kernels.Auto, kernels.GPU, kernels.CPU},
		"where to compute (auto takes whichever finishes sooner)")
	flags.Group(cmd, flags.General, "device")
	AddAdapterFlag(cmd, &c.adapter)
}

// AddAdapterFlag adds --adapter alone.
func AddAdapterFlag(cmd *cobra.Command, adapter *string) {
	cmd.Flags().StringVar(adapter, "adapter", "", "the GPU to use: its `N|NAME` in \"spectro devices\", or part of its name")
	flags.Group(cmd, flags.General, "adapter")
}

// Open opens a back end. Naming an adapter asks for that GPU.
func Open(backend kernels.Backend, adapter string) (*kernels.Device, error) {
	asked := "--device " + backend.String()
	if adapter != "" {
		if backend == kernels.CPU {
			return nil, console.Usagef("--adapter chooses a GPU, so it cannot go with --device cpu")
		}
		backend, asked = kernels.GPU, "--adapter"
	}
	dev, err := kernels.Open(kernels.Config{Backend: backend, Adapter: adapter})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", asked, console.Plainly(err))
	}
	return dev, nil
}

// Open returns the run's device, which the first call chooses for the work w.
func (c *Choice) Open(w Work) (*kernels.Device, error) {
	c.once.Do(func() {
		backend, why := chooseBackend(c.backend, w, runtime.GOMAXPROCS(0))
		if c.adapter != "" {
			backend, why = c.backend, "--adapter "+c.adapter
		}
		if c.dev, c.err = Open(backend, c.adapter); c.err != nil {
			c.err = console.Fatal(c.err)
			return
		}
		switch info := c.dev.Info(); {
		case info.Backend == kernels.GPU:
			c.console.Verbosef("running on the GPU (%s, %s): %s", info.Name, info.API, why)
		case backend == kernels.Auto:
			c.console.Verbosef("running on the CPU (%d threads): there is no hardware GPU to use", info.Threads)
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
