//go:build cgo

package gpu

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cogentcore/webgpu/wgpu"
)

// The binding keeps one stack of error scopes for all threads, and wgpu 0.19
// can deadlock across them, so every call into it holds this lock.
var (
	binding sync.Mutex
	queued  atomic.Int32 // goroutines waiting for it, to whom pollers give way
)

func lock() {
	queued.Add(1)
	binding.Lock()
	queued.Add(-1)
}

func unlock() { binding.Unlock() }

// arenaBindings is how many times the arena is bound, so that a kernel can view it as several types.
const arenaBindings = 4

// A Device is an open adapter with its arena.
type Device struct {
	Adapter Adapter // with the limits that were granted

	closed  atomic.Bool
	closing sync.Once
	// mapped is held for reading while Go code touches a staging buffer, so
	// that Close cannot unmap the memory under it.
	mapped sync.RWMutex

	// The rest belongs to the lock.
	releaseAdapters func()
	device          *wgpu.Device
	queue           *wgpu.Queue
	groupLayout     *wgpu.BindGroupLayout
	layout          *wgpu.PipelineLayout
	arena, uniforms *wgpu.Buffer
	arenaLen        int
	uniformWords    int
	params          []uint32        // what uniforms holds
	group           *wgpu.BindGroup // nil when arena or uniforms has been replaced
	pipelines       map[*Pipeline]struct{}
	stagings        []*Staging
	fences          []*Fence // those still pending
}

// Open opens the best adapter that works.
func Open(opts Options) (*Device, error) {
	lock()
	defer unlock()
	adapters, release := enumerate()
	err := errNoAdapter()
	for i, a := range adapters {
		info := a.GetInfo()
		if info.AdapterType == wgpu.AdapterTypeCPU && !opts.AllowSoftware {
			if i == 0 {
				err = errors.New("found only a software adapter")
			}
			break
		}
		d := &Device{releaseAdapters: release, pipelines: make(map[*Pipeline]struct{})}
		if err = d.open(a, opts); err == nil {
			return d, nil
		}
		d.release()
		err = fmt.Errorf("opening %s: %w", describe(info, wgpu.Limits{}).Name, err)
	}
	release()
	return nil, err
}

func (d *Device) open(a *wgpu.Adapter, opts Options) (err error) {
	// DeviceLostCallback must stay nil: setting it panics.
	d.device, err = a.RequestDevice(&wgpu.DeviceDescriptor{
		RequiredLimits: &wgpu.RequiredLimits{Limits: wantedLimits(a.GetLimits().Limits, opts.DefaultLimits)},
	})
	if err != nil {
		return err
	}
	d.queue = d.device.GetQueue()
	d.Adapter = describe(a.GetInfo(), d.device.GetLimits().Limits)

	entries := make([]wgpu.BindGroupLayoutEntry, arenaBindings+1)
	for i := range entries {
		entries[i] = wgpu.BindGroupLayoutEntry{
			Binding: uint32(i), Visibility: wgpu.ShaderStageCompute,
			Buffer: wgpu.BufferBindingLayout{Type: wgpu.BufferBindingTypeStorage},
		}
	}
	entries[arenaBindings].Buffer = wgpu.BufferBindingLayout{Type: wgpu.BufferBindingTypeUniform, HasDynamicOffset: true}
	if d.groupLayout, err = d.device.CreateBindGroupLayout(&wgpu.BindGroupLayoutDescriptor{Entries: entries}); err != nil {
		return err
	}
	d.layout, err = d.device.CreatePipelineLayout(&wgpu.PipelineLayoutDescriptor{
		BindGroupLayouts: []*wgpu.BindGroupLayout{d.groupLayout},
	})
	if err != nil {
		return err
	}
	d.arenaLen = ParamWords // a binding of no size aborts
	d.arena, err = d.newBuffer(d.arenaLen, arenaUsage)
	return err
}

// Close waits for submitted work and releases everything. Later calls do nothing.
func (d *Device) Close() {
	d.closing.Do(func() {
		d.mapped.Lock()
		d.closed.Store(true)
		d.mapped.Unlock()
		// Releasing a busy device waits only 5 s and then frees what the GPU is using.
		_ = d.await(context.Background(), func() bool {
			lock()
			defer unlock()
			return d.poll() && len(d.fences) == 0
		})
		lock()
		defer unlock()
		d.release()
		d.releaseAdapters()
	})
}

func (d *Device) release() {
	for p := range d.pipelines {
		drop(&p.pipeline)
	}
	for _, s := range d.stagings {
		drop(&s.buffer)
	}
	d.pipelines, d.stagings = nil, nil
	drop(&d.group)
	drop(&d.arena)
	drop(&d.uniforms)
	drop(&d.layout)
	drop(&d.groupLayout)
	drop(&d.queue)
	drop(&d.device)
}

// drop releases an object at most once: a second Release frees it twice.
func drop[T any, P interface {
	*T
	Release()
}](object *P) {
	if *object != nil {
		(*object).Release()
		*object = nil
	}
}

// locked runs f under the lock, unless the device is closed.
func (d *Device) locked(f func() error) error {
	lock()
	defer unlock()
	if d.closed.Load() {
		return ErrClosed
	}
	err := f()
	// The binding's errors are plain strings.
	if err != nil && strings.Contains(err.Error(), "Not enough memory") {
		return ErrOutOfMemory
	}
	return err
}

const arenaUsage = wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst

func (d *Device) newBuffer(words int, usage wgpu.BufferUsage) (*wgpu.Buffer, error) {
	return d.device.CreateBuffer(&wgpu.BufferDescriptor{Size: byteCount(words), Usage: usage})
}

func byteCount(words int) uint64 { return 4 * uint64(words) }

// Grow replaces the arena with one of n float32s that starts with the first keep of the old.
func (d *Device) Grow(n, keep int) error {
	return d.locked(func() error {
		if n < d.arenaLen || n > d.Adapter.ArenaBytes/4 {
			return fmt.Errorf("cannot grow an arena of %d float32s to %d", d.arenaLen, n)
		}
		arena, err := d.newBuffer(n, arenaUsage)
		if err != nil {
			return err
		}
		err = d.submit(func(e *wgpu.CommandEncoder) error {
			return e.CopyBufferToBuffer(d.arena, 0, arena, 0, byteCount(keep))
		})
		if err == nil {
			drop(&d.group)
			d.arena, arena, d.arenaLen = arena, d.arena, n
		}
		arena.Release() // wgpu keeps it until the work that uses it is done
		return err
	})
}

// Write copies x to the arena, after all earlier submits and before the next.
// It is slower than a staging buffer, but waits for nothing.
func (d *Device) Write(addr int, x []float32) error {
	return d.locked(func() error {
		if err := d.queue.WriteBuffer(d.arena, byteCount(addr), wgpu.ToBytes(x)); err != nil {
			return err
		}
		d.queue.Submit() // only a submit frees WriteBuffer's copy
		return nil
	})
}

// A Pipeline is a compiled kernel.
type Pipeline struct {
	device   *Device
	pipeline *wgpu.ComputePipeline // nil once released
}

// Compile compiles WGSL whose entry point is main.
func (d *Device) Compile(source string) (*Pipeline, error) {
	if err := checkSource(source, d.Adapter.WorkgroupBytes); err != nil {
		return nil, err
	}
	p := &Pipeline{device: d}
	err := d.locked(func() error {
		module, err := d.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{
			WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source},
		})
		if err != nil {
			return err
		}
		defer module.Release()
		p.pipeline, err = d.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{
			Layout:  d.layout,
			Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"},
		})
		if err == nil {
			d.pipelines[p] = struct{}{}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Release frees the pipeline. Work already submitted is unaffected.
func (p *Pipeline) Release() {
	lock()
	defer unlock()
	delete(p.device.pipelines, p)
	drop(&p.pipeline)
}
