//go:build cgo

package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cogentcore/webgpu/wgpu"
)

// A Page is one buffer of the GPU's memory.
type Page struct {
	device    *Device
	id        uint32
	n         int
	committed atomic.Bool
	buffer    *wgpu.Buffer // belongs to the lock; nil until committed, and once released
}

// NewPage returns a page of n float32s, which has no memory until it is committed.
func (d *Device) NewPage(n int) *Page { return &Page{device: d, id: d.pageIDs.Add(1), n: n} }

// Len returns the float32s in the page.
func (p *Page) Len() int { return p.n }

// Commit gets memory from the driver for those of the spans' pages that have none yet.
func (d *Device) Commit(ctx context.Context, spans []Span) error {
	lacksMemory := func(s Span) bool { return s.Page != nil && !s.Page.committed.Load() }
	if !slices.ContainsFunc(spans, lacksMemory) {
		return nil
	}
	return d.locked(ctx, func() error {
		d.trim()
		for _, s := range spans {
			if lacksMemory(s) {
				if err := d.commit(s.Page); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *Device) commit(p *Page) (err error) {
	if p.n < 1 || p.n > d.Adapter.BufferBytes/4 {
		return fmt.Errorf("a page cannot hold %d float32s", p.n)
	}
	if p.buffer, err = d.newBuffer(p.n, wgpu.BufferUsageStorage|wgpu.BufferUsageCopySrc|wgpu.BufferUsageCopyDst); err == nil {
		d.pages[p] = struct{}{}
		p.committed.Store(true)
	}
	return err
}

// newBuffer takes a valid size and usage, so only a lack of memory can make it fail.
func (d *Device) newBuffer(words int, usage wgpu.BufferUsage) (*wgpu.Buffer, error) {
	buffer, err := d.device.CreateBuffer(&wgpu.BufferDescriptor{Size: byteCount(words), Usage: usage})
	if err != nil {
		return nil, ErrOutOfMemory
	}
	return buffer, nil
}

func byteCount(words int) uint64 { return 4 * uint64(words) }

// Release lets the page's memory go at the next Commit or TryTrim. Work already submitted is unaffected.
func (p *Page) Release() {
	d := p.device
	d.mu.Lock()
	defer d.mu.Unlock()
	d.retired = append(d.retired, p)
}

// TryTrim gives the driver the memory of released pages, unless that means
// waiting. It reports whether all of it has gone.
func (d *Device) TryTrim() (done bool) {
	if !tryLock() {
		return false
	}
	defer unlock()
	return d.closed.Load() || d.trim()
}

func (d *Device) trim() (done bool) {
	d.mu.Lock()
	retired := d.retired
	d.retired = nil
	d.trimStagings()
	d.mu.Unlock()
	if len(retired) > 0 {
		d.dropGroups() // each keeps its buffers alive
	}
	for _, p := range retired {
		drop(&p.buffer)
		delete(d.pages, p)
	}
	// wgpu frees a buffer in the first poll after its last use.
	if d.draining || len(retired) > 0 {
		d.draining = !d.poll()
	}
	return !d.draining
}

// check refuses a span that would abort the binding, or that lies outside its page.
func (d *Device) check(s Span) error {
	if s.Page == nil || s.Page.device != d || s.Page.buffer == nil {
		return errors.New("a page is not committed, has been released or is another device's")
	}
	if s.Addr < 0 || s.N < 1 || s.N > s.Page.n-s.Addr {
		return fmt.Errorf("%d float32s at %d do not lie in a page of %d", s.N, s.Addr, s.Page.n)
	}
	return nil
}
