//go:build cgo

package gpu

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"unique"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/spectro/spectro/kernels/internal/lru"
)

// A Device is an open adapter.
type Device struct {
	Adapter Adapter // with the limits that were granted

	closed  atomic.Bool
	closing sync.Once
	pageIDs atomic.Uint32
	// mapped is held for reading while Go code touches a staging buffer, so
	// that Close cannot unmap the memory under it.
	mapped sync.RWMutex

	// Giving things back must not wait for the lock, so these have their own.
	mu       sync.Mutex
	retired  []*Page
	stagings []*Staging

	// The rest belongs to the lock.
	releaseAdapters func()
	device          *wgpu.Device
	queue           *wgpu.Queue
	pages           map[*Page]struct{}
	spare           *Page // what bindings that are never touched point at
	draining        bool  // released pages may still be in use
	uniforms        *wgpu.Buffer
	uniformWords    int
	params          []uint32 // what uniforms holds
	layouts         [1 + maxBindings]layout
	pipelines       lru.Cache[unique.Handle[string], *wgpu.ComputePipeline]
	refusals        lru.Cache[unique.Handle[string], error] // of shaders that do not compile
	evicted         []*wgpu.ComputePipeline                 // perhaps part of the batch being built
	groups          map[string]*wgpu.BindGroup
	steps           []step    // of the batch being built
	previous        recording // of the latest submit
	fences          []*Fence  // those still pending
	last            *Fence    // of the latest submit
}

// Open opens an adapter. choose gets them all, best first, and returns the
// indices of those to try, at least one. With defaultLimits, the device is held
// to the workgroups and bindings that every WebGPU device has.
func Open(choose func([]Adapter) ([]int, error), defaultLimits bool) (*Device, error) {
	lock()
	defer unlock()
	adapters, release := enumerate()
	list, err := describeAll(adapters)
	var chosen []int
	if err == nil {
		chosen, err = choose(list)
	}
	for _, i := range chosen {
		d := &Device{releaseAdapters: release, pages: make(map[*Page]struct{}), groups: make(map[string]*wgpu.BindGroup)}
		if err = d.open(adapters[i], defaultLimits); err == nil {
			d.Adapter.Index = i
			return d, nil
		}
		d.release()
		err = fmt.Errorf("opening %s: %w", list[i].Name, err)
	}
	release()
	return nil, err
}

func (d *Device) open(a *wgpu.Adapter, defaultLimits bool) (err error) {
	want := describe(a.GetInfo(), a.GetLimits().Limits)
	if defaultLimits {
		want.WorkgroupBytes, want.Invocations, want.Bindings = 16<<10, 256, 8
	}
	if d.device, err = requestDevice(a, want); err != nil {
		return err
	}
	d.queue = d.device.GetQueue()
	d.Adapter = describe(a.GetInfo(), d.device.GetLimits().Limits)
	d.pipelines.Budget, d.refusals.Budget = maxPipelines, maxPipelines
	if d.Adapter.Software {
		d.pipelines.Budget = maxSoftwarePipelines
	}
	d.pipelines.Evicted = func(p *wgpu.ComputePipeline) { d.evicted = append(d.evicted, p) }
	d.spare = d.NewPage(maxBindings * alignLen)
	return d.commit(d.spare)
}

// Close waits for submitted work and releases everything. Later calls do nothing.
func (d *Device) Close() {
	d.closing.Do(func() {
		d.mapped.Lock()
		d.closed.Store(true)
		d.mapped.Unlock()
		d.drain() // or the next submit could block, with the lock held
		// A write that no submit has carried keeps the device alive inside wgpu. The
		// next device's id then differs from its queue's, and its first submit aborts.
		lock()
		d.queue.Submit()
		unlock()
		d.drain() // releasing a busy device waits only 5 s and then frees what the GPU is using
		lock()
		defer unlock()
		d.release()
		d.releaseAdapters()
	})
}

// drain waits until the queue is idle.
func (d *Device) drain() {
	_ = d.await(context.Background(), func() bool { // that context never ends
		lock()
		defer unlock()
		return d.poll() && len(d.fences) == 0
	})
}

func (d *Device) release() {
	d.pipelines.Clear()
	d.dropEvicted()
	d.dropGroups()
	d.mu.Lock()
	for _, s := range d.stagings {
		drop(&s.buffer)
	}
	d.stagings = nil
	d.mu.Unlock()
	for p := range d.pages {
		drop(&p.buffer)
	}
	for i := range d.layouts {
		drop(&d.layouts[i].pipeline)
		drop(&d.layouts[i].group)
	}
	drop(&d.uniforms)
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
