package kernels

import (
	"context"
	"fmt"
	"iter"
	"math"
	"runtime"
	"sync/atomic"

	"github.com/pbnjay/memory"
)

// Backend says what runs a device's ops.
type Backend int

// The back ends.
const (
	Auto Backend = iota // a hardware GPU if there is one, else the CPU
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

	// Threads is the most goroutines that one call computes on, or on a GPU
	// copies with. 0 means GOMAXPROCS. Results do not depend on it.
	Threads int

	// ArenaLimit caps the arena, in bytes. 0 means what the device allows: a
	// GPU's largest storage binding, or the machine's memory.
	ArenaLimit int

	// DefaultLimits holds a GPU to the workgroup limits that every WebGPU
	// device has: 16 KiB of memory and 256 invocations.
	DefaultLimits bool
}

// A Device runs ops and owns the memory they work on. It is safe for
// concurrent use. A nil *Device is the CPU, with the default settings; all its
// methods work, and closing it does nothing.
type Device struct {
	gpu        *gpuDevice // nil on the CPU
	threads    int        // 0: GOMAXPROCS
	arenaLimit int        // bytes, on the CPU; 0: the machine's memory
	allocated  atomic.Int64
	closed     atomic.Bool
}

var (
	defaultDevice Device
	errClosed     = fmt.Errorf("kernels: %w", ErrClosed)
	// machineBytes is the memory of this machine, or no limit where that is unknown.
	machineBytes = int(min(memory.TotalMemory()-1, math.MaxInt/2) + 1)
)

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
	}
	d := &Device{threads: cfg.Threads, arenaLimit: cfg.ArenaLimit}
	if cfg.Backend == CPU {
		return d, nil
	}
	var err error
	if d.gpu, err = openGPU(d, cfg); err != nil && cfg.Backend == GPU {
		return nil, err
	}
	return d, nil
}

// Close releases the device and all its buffers, after waiting for work that
// a GPU has already been given. Calls in progress finish or return
// [ErrClosed], as all later ones do. Closing again does nothing.
func (d *Device) Close() error {
	if d = d.orDefault(); d == &defaultDevice {
		return nil
	}
	d.closed.Store(true)
	if d.gpu != nil {
		d.gpu.close()
	}
	return nil
}

// Run runs ops in order and returns when they are done. If one fails its
// checks, none is run. If ctx is cancelled, Run returns its error and what the
// ops write is unspecified; wrapped slices are not touched after Run returns.
func (d *Device) Run(ctx context.Context, ops ...Op) error {
	d, ctx = d.orDefault(), orBackground(ctx)
	if err := d.ready(ctx); err != nil {
		return err
	}
	if d.gpu != nil {
		return d.gpu.run(ctx, ops)
	}
	return runOnCPU(ctx, d, ops)
}

// Stream runs each op that blocks yields, in order, overlapping the upload,
// compute and readback of neighbouring blocks. It stops at the first error.
//
// The wrapped slices that a block reads have been consumed when its yield
// returns, and may be refilled. Those it writes are complete when Stream
// returns, and until then may be touched only by later blocks.
func (d *Device) Stream(ctx context.Context, blocks iter.Seq[Op]) error {
	d, ctx = d.orDefault(), orBackground(ctx)
	if err := d.ready(ctx); err != nil || blocks == nil {
		return err
	}
	if d.gpu != nil {
		return d.gpu.stream(ctx, blocks)
	}
	return streamOnCPU(ctx, d, blocks)
}

// BlockLen returns how many float32s, input and output together, one block of
// a [Device.Stream] should hold on this device. It is advice, not a limit.
func (d *Device) BlockLen() int {
	if d = d.orDefault(); d.gpu != nil {
		return d.gpu.blockLen()
	}
	// Enough to give each thread many pieces, and little enough that the
	// temporaries between a block's ops stay in cache.
	return 1 << 22
}

// ready reports why work cannot start, if it cannot.
func (d *Device) ready(ctx context.Context) error {
	if d.closed.Load() {
		return errClosed
	}
	return ctx.Err()
}

func (d *Device) threadCount() int {
	if d.threads > 0 {
		return d.threads
	}
	return runtime.GOMAXPROCS(0)
}

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}
