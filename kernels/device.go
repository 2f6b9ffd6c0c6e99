package kernels

import (
	"context"
	"fmt"
	"iter"

	"github.com/spectro/spectro/kernels/internal/cpurun"
	"github.com/spectro/spectro/kernels/internal/gpurun"
	"github.com/spectro/spectro/kernels/internal/memory"
)

// Backend says what runs a device's ops.
type Backend int

// The back ends. Auto trusts a GPU only after a small check, and if its driver
// later refuses a kernel, does that run's work on the CPU.
const (
	Auto Backend = iota // a hardware GPU if there is one that works, else the CPU
	GPU                 // any WebGPU adapter, hardware before software, else ErrNoGPU
	CPU
)

// String returns "auto", "gpu" or "cpu".
func (b Backend) String() string {
	switch b {
	case Auto:
		return "auto"
	case GPU:
		return "gpu"
	case CPU:
		return "cpu"
	}
	return fmt.Sprintf("Backend(%d)", int(b))
}

// Config describes a device to open. The zero value is ready to use.
type Config struct {
	Backend Backend

	// Adapter chooses the GPU: its index in [Adapters], or part of its name in
	// any case. If that adapter cannot be had, Open fails under Auto too.
	// Empty means the best of those that CUDA_VISIBLE_DEVICES, if it is set,
	// leaves to this process; only GPU goes on to the others.
	Adapter string

	// Threads is the most goroutines that one call computes on, or on a GPU
	// copies with. 0 means GOMAXPROCS. Results do not depend on it.
	Threads int

	// ArenaLimit caps the bytes that buffers and temporaries take at once. 0
	// means what the device has: a card's memory, or else the machine's or its cgroup's.
	ArenaLimit int

	// DefaultLimits holds a GPU to the limits that every WebGPU device has:
	// workgroups of 16 KiB and 256 invocations, and 8 buffers to a kernel.
	DefaultLimits bool
}

// A Device runs ops and owns the memory they work on. It is safe for
// concurrent use. A nil *Device is the CPU, with the default settings; all its
// methods work, and closing it does nothing.
type Device struct {
	cpu cpurun.Device  // on a GPU too, for its threads and whether it is closed
	gpu *gpurun.Device // nil on the CPU

	fallsBack bool // work that the GPU cannot compile goes to the CPU
}

var defaultDevice Device

// An arena is the memory of either back end.
type arena interface {
	memory.Arena
	Alloc(n int) (*memory.Store, error)
	Limit() int
	Room() int
}

func (d *Device) arena() arena {
	if d.gpu != nil {
		return d.gpu
	}
	return &d.cpu
}

func (d *Device) owns(s *memory.Store) bool {
	if d.gpu != nil {
		return s.Arena == memory.Arena(d.gpu)
	}
	return s.Arena == memory.Arena(&d.cpu)
}

func (d *Device) orDefault() *Device {
	if d == nil {
		return &defaultDevice
	}
	return d
}

// Open opens a device. Opening a GPU takes tenths of a second, so a program
// should open one and share it.
func Open(cfg Config) (*Device, error) {
	switch {
	case cfg.Backend < Auto || cfg.Backend > CPU:
		return nil, fmt.Errorf("kernels: unknown back end %d; want Auto, GPU or CPU", int(cfg.Backend))
	case cfg.Threads < 0:
		return nil, fmt.Errorf("kernels: Threads is %d; want a positive count, or 0 for all", cfg.Threads)
	case cfg.ArenaLimit < 0:
		return nil, fmt.Errorf("kernels: ArenaLimit is %d; want a size in bytes, or 0 for the device's own", cfg.ArenaLimit)
	case cfg.Backend == CPU && cfg.Adapter != "":
		return nil, fmt.Errorf("kernels: Adapter is %q, but the back end is the CPU; want Auto or GPU", cfg.Adapter)
	}
	if cfg.Backend != CPU {
		if d, err := openGPU(cfg, probeCheck); err == nil || cfg.Backend == GPU || cfg.Adapter != "" {
			return d, err
		}
	}
	d := new(Device)
	d.cpu.Configure(cfg.Threads, cfg.ArenaLimit)
	return d, nil
}

// Close releases the device and all its buffers, after waiting for work that
// a GPU has already been given. Calls in progress finish or return
// [ErrClosed], as all later ones do. Closing again does nothing.
func (d *Device) Close() error {
	if d = d.orDefault(); d == &defaultDevice {
		return nil
	}
	d.cpu.Close()
	if d.gpu != nil {
		d.gpu.Close()
	}
	return nil
}

// Run runs ops in order and returns when they are done. If one fails its
// checks, none is run. If ctx is cancelled, Run returns its error and what the
// ops write is unspecified; wrapped slices are not touched after Run returns.
func (d *Device) Run(ctx context.Context, ops ...Op) error {
	d, ctx = d.orDefault(), orBackground(ctx)
	if err := d.cpu.Ready(ctx); err != nil {
		return err
	}
	if d.gpu != nil {
		return d.runOnGPU(ctx, ops)
	}
	return runOnCPU(ctx, d, ops, nil)
}

// Stream runs each op that blocks yields, in order, overlapping the upload,
// compute and readback of neighbouring blocks. It stops at the first error.
//
// The wrapped slices that a block reads have been consumed when its yield
// returns, and may be refilled. Those it writes are complete when Stream
// returns, and until then may be touched only by later blocks.
func (d *Device) Stream(ctx context.Context, blocks iter.Seq[Op]) error {
	d, ctx = d.orDefault(), orBackground(ctx)
	if err := d.cpu.Ready(ctx); err != nil || blocks == nil {
		return err
	}
	if d.gpu != nil {
		return d.streamOnGPU(ctx, blocks)
	}
	return streamOnCPU(ctx, d, blocks)
}

// BlockLen returns how many float32s, input and output together, one block of
// a [Device.Stream] should hold on this device. It is advice, not a limit, and
// falls as allocations fill the arena.
func (d *Device) BlockLen() int {
	// On the CPU, enough to give each thread many pieces, and little enough that
	// the temporaries between a block's ops stay in cache.
	best := 1 << 22
	if d = d.orDefault(); d.gpu != nil {
		best = d.gpu.Tuning.BlockLen
	}
	return min(best, d.ScratchLen())
}

// ScratchLen returns how many float32s a [Temp] should stay within, by taking a
// large batch in pieces. Like [Device.BlockLen], it is advice that follows the free room.
func (d *Device) ScratchLen() int { return scratchLen(d.orDefault().arena().Room()) }

// scratchLen leaves room for a block, its temporaries and those of the ops that
// it lowers to. Pieces beyond 128 MiB are no faster.
func scratchLen(room int) int { return min(max(1, room/8), 1<<25) }

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}
