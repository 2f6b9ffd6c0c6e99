package kernels

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/gpurun"
)

func noGPU(cause error) error { return fmt.Errorf("kernels: %w: %w", ErrNoGPU, cause) }

func openGPU(cfg Config) (*Device, error) {
	hw, err := gpu.Open(cfg.candidates, cfg.DefaultLimits)
	if err != nil {
		return nil, noGPU(err)
	}
	d := new(Device)
	d.cpu.Configure(cfg.Threads, 0)
	d.gpu = gpurun.New(hw, cfg.ArenaLimit, d.cpu.Threads)
	return d, nil
}

// candidates returns the indices of the adapters to try.
func (cfg Config) candidates(adapters []gpu.Adapter) ([]int, error) {
	if cfg.Adapter != "" {
		return namedAdapters(adapters, cfg.Adapter)
	}
	var chosen []int
	for i, a := range adapters {
		if cfg.Backend == GPU || !a.Software {
			chosen = append(chosen, i)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("found only a software adapter")
	}
	return chosen, nil
}

// namedAdapters takes a number that is no index, such as 4090, as part of a name.
func namedAdapters(adapters []gpu.Adapter, name string) ([]int, error) {
	name = strings.TrimSpace(name)
	index, err := strconv.Atoi(name)
	if err == nil && index >= 0 && index < len(adapters) {
		return []int{index}, nil
	}
	const shortestModel = 3 // digits; fewer are a mistaken index
	isName := name != "" && (err != nil || len(name) >= shortestModel)
	var chosen []int
	var all []string
	for i, a := range adapters {
		if isName && strings.Contains(strings.ToLower(a.Name), strings.ToLower(name)) {
			chosen = append(chosen, i)
		}
		all = append(all, fmt.Sprintf("%d (%s)", i, a.Name))
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no adapter matches %q; want the index or part of the name of %s", name, strings.Join(all, ", "))
	}
	return chosen, nil
}
