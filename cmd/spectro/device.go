package main

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/kernels"
)

// A deviceChoice is the --device flag, and the one device that a run opens.
type deviceChoice struct {
	backend kernels.Backend
	once    sync.Once
	dev     *kernels.Device
	err     error
}

// deviceFlag adds --device.
func (a *app) deviceFlag(cmd *cobra.Command) {
	enumFlag(cmd, &a.chosen.backend, "device", []kernels.Backend{kernels.Auto, kernels.GPU, kernels.CPU},
		"where to compute (auto takes whichever finishes sooner)")
}

// device returns the run's device, which the first call chooses for the work w. The app closes it.
func (a *app) device(w work) (*kernels.Device, error) {
	c := &a.chosen
	c.once.Do(func() {
		backend, why := chooseBackend(c.backend, w, runtime.GOMAXPROCS(0))
		if c.dev, c.err = kernels.Open(kernels.Config{Backend: backend}); c.err != nil {
			c.err = fatalError{fmt.Errorf("--device %s: %w", c.backend, plainly(c.err))}
			return
		}
		switch info := c.dev.Info(); {
		case info.Backend == kernels.GPU:
			a.verbosef("running on the GPU (%s, %s): %s", info.Name, info.API, why)
		case backend == kernels.Auto:
			a.verbosef("running on the CPU (%d threads): there is no hardware GPU", info.Threads)
		default:
			a.verbosef("running on the CPU (%d threads): %s", info.Threads, why)
		}
	})
	return c.dev, c.err
}

// chooseBackend returns what to open, and why. Auto, which is a hardware GPU if
// there is one, is returned only for work that is worth looking for one.
func chooseBackend(asked kernels.Backend, w work, processors int) (backend kernels.Backend, why string) {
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
