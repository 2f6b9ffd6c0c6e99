package kernels

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/gpurun"
)

func noGPU(cause error) error { return fmt.Errorf("kernels: %w: %w", ErrNoGPU, cause) }

// openGPU opens the best adapter that cfg allows. Under Auto it must also get probe right.
func openGPU(cfg Config, probe func() checkCase) (*Device, error) {
	var distrusted []int
	var reason error
	choose := func(adapters []gpu.Adapter) ([]int, error) {
		chosen, err := cfg.candidates(adapters)
		if chosen = slices.DeleteFunc(chosen, func(i int) bool { return slices.Contains(distrusted, i) }); err == nil && len(chosen) == 0 {
			err = reason
		}
		return chosen, err
	}
	for {
		hw, err := gpu.Open(choose, cfg.DefaultLimits)
		if err != nil {
			return nil, noGPU(err)
		}
		d := new(Device)
		d.cpu.Configure(cfg.Threads, 0)
		if d.gpu = gpurun.New(hw, cfg.ArenaLimit, d.cpu.Threads); cfg.Backend == GPU {
			return d, nil
		}
		// An ArenaLimit that is too small for the probe is no fault of the GPU's.
		err = d.runCheck(context.Background(), probe()).Err
		if err == nil || errors.Is(err, ErrArenaFull) && !errors.Is(err, gpu.ErrOutOfMemory) {
			d.fallsBack = true
			return d, nil
		}
		d.gpu.Close()
		distrusted, reason = append(distrusted, hw.Adapter.Index), fmt.Errorf("%s failed a small check: %w", hw.Adapter.Name, err)
	}
}

// candidates returns the indices of the adapters to try.
func (cfg Config) candidates(adapters []gpu.Adapter) ([]int, error) {
	if cfg.Adapter != "" {
		return namedAdapters(adapters, cfg.Adapter)
	}
	var hardware, hidden, software []int
	allotted := gpu.Allotted(adapters)
	for i, a := range adapters {
		switch {
		case a.Software:
			software = append(software, i)
		case allotted[i]:
			hardware = append(hardware, i)
		default:
			hidden = append(hidden, i)
		}
	}
	if cfg.Backend == GPU {
		return slices.Concat(hardware, hidden, software), nil
	}
	if len(hardware) == 0 {
		return nil, errors.New("found no hardware adapter that this process may use")
	}
	return hardware, nil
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
