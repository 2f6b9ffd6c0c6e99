//go:build cgo

package gpu

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/cogentcore/webgpu/wgpu"
)

const (
	minStagingLen = 1 << 14
	// maxIdleLen bounds the staging memory that a device keeps between uses.
	maxIdleLen = 1 << 26
)

// A Staging is a buffer that both the host and the GPU can reach. Between
// submits it is always mapped, or on its way to being so.
type Staging struct {
	device    *Device
	direction Direction
	n         int
	buffer    *wgpu.Buffer
	mapping   *Fence // passed once the host may touch it
	borrowed  bool   // belongs to the device's mu
}

// Borrow returns a staging buffer of at least n float32s. Rather than make a
// new one while the GPU is still busy with depth others, it waits for one of those.
func (d *Device) Borrow(ctx context.Context, direction Direction, n, depth int) (*Staging, error) {
	n = 1 << bits.Len(uint(max(n, minStagingLen)-1))
	var s *Staging
	err := d.locked(ctx, func() (err error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.trimStagings()
		if s = d.idleStaging(direction, n, depth); s == nil {
			if s, err = d.newStaging(direction, n); err != nil {
				return err
			}
		}
		s.borrowed = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := d.Wait(ctx, s.mapping); err != nil {
		s.Return()
		return nil, err
	}
	return s, nil
}

func (d *Device) idleStaging(direction Direction, n, depth int) *Staging {
	var busy []*Staging
	for _, s := range d.stagings {
		if s.borrowed || s.direction != direction || s.n != n {
			continue
		}
		if s.mapping.done.Load() {
			return s
		}
		busy = append(busy, s)
	}
	if len(busy) == 0 || len(busy) < depth {
		return nil
	}
	return busy[0] // returned longest ago
}

func (d *Device) newStaging(direction Direction, n int) (*Staging, error) {
	usage := wgpu.BufferUsageMapWrite | wgpu.BufferUsageCopySrc
	if direction == Down {
		usage = wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst
	}
	buffer, err := d.newBuffer(n, usage)
	if err != nil {
		return nil, err
	}
	s := &Staging{device: d, direction: direction, n: n, buffer: buffer}
	s.remap()
	d.stagings = append(d.stagings, s)
	return s, nil
}

func (s *Staging) remap() {
	mode := wgpu.MapModeWrite
	if s.direction == Down {
		mode = wgpu.MapModeRead
	}
	s.mapping = s.device.watch(mapAsync(s.buffer, mode, 4*s.n))
}

func (s *Staging) checkMapped() error {
	if !s.borrowed || !s.mapping.done.Load() || s.mapping.failed {
		return errors.New("a staging buffer is not ready for use")
	}
	return nil
}

func (s *Staging) unmap() error {
	if err := s.checkMapped(); err != nil {
		return err
	}
	return s.buffer.Unmap()
}

// Use waits until the GPU has finished with s, then calls f with its memory,
// which f must not keep. Other goroutines can use the device meanwhile.
func (s *Staging) Use(ctx context.Context, f func([]float32)) error {
	d := s.device
	if err := d.Wait(ctx, s.mapping); err != nil {
		return err
	}
	d.mapped.RLock()
	defer d.mapped.RUnlock()
	var memory []float32
	err := d.locked(ctx, func() error {
		// Asking for the range of a buffer that is not mapped aborts.
		if err := s.checkMapped(); err != nil {
			return err
		}
		memory = wgpu.FromBytes[float32](s.buffer.GetMappedRange(0, uint(4*s.n)))
		return nil
	})
	if err == nil {
		f(memory)
	}
	return err
}

// Return ends the loan of s, which may be nil, and which the GPU may still be using.
func (s *Staging) Return() {
	if s == nil {
		return
	}
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	s.borrowed = false
	if i := slices.Index(d.stagings, s); i >= 0 { // a closed device has released it already
		d.stagings = append(slices.Delete(d.stagings, i, i+1), s)
	}
}

// trimStagings releases those that failed to map, and the least recently used beyond
// maxIdleLen. The caller holds the lock and mu.
func (d *Device) trimStagings() {
	idle := 0
	for _, s := range slices.Backward(d.stagings) {
		if s.borrowed || !s.mapping.done.Load() {
			continue
		}
		if idle += s.n; idle > maxIdleLen || s.mapping.failed {
			drop(&d.previous.again)
			drop(&s.buffer)
		}
	}
	d.stagings = slices.DeleteFunc(d.stagings, func(s *Staging) bool { return s.buffer == nil })
}
