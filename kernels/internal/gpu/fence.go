//go:build cgo

package gpu

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// A Fence marks a point in the queue: the end of one submit, or the mapping
// of a staging buffer. It may be abandoned.
type Fence struct {
	cell   cell
	done   atomic.Bool
	failed bool // set before done
}

func (d *Device) watch(c cell) *Fence {
	f := &Fence{cell: c}
	d.fences = append(d.fences, f)
	return f
}

// poll lets callbacks run, updates the fences and reports whether the queue is
// idle. It never asks wgpu to wait: that gives up after 5 s and claims success.
func (d *Device) poll() (idle bool) {
	idle = d.device.Poll(false, nil)
	d.fences = slices.DeleteFunc(d.fences, func(f *Fence) bool {
		done, ok := f.cell.collect()
		if done {
			f.failed = !ok
			f.done.Store(true)
		}
		return done
	})
	return idle
}

// Wait returns when the GPU has passed f, whatever has been queued since.
func (d *Device) Wait(ctx context.Context, f *Fence) error {
	err := d.await(ctx, func() bool {
		if !f.done.Load() && queued.Load() == 0 && tryLock() {
			if !d.closed.Load() {
				d.poll()
			}
			unlock()
		}
		return f.done.Load() || d.closed.Load()
	})
	switch {
	case err != nil:
		return err
	case !f.done.Load():
		return ErrClosed
	case f.failed:
		return errors.New("the GPU did not finish its work; it may have been reset")
	}
	return nil
}

// await calls done until it returns true. A sleep costs over a millisecond, so
// it only yields until that would be a small share of the wait. Yielding
// wakes other threads, which would add a quarter to a small call, so at first it
// does not. A software adapter needs the processor for itself.
func (d *Device) await(ctx context.Context, done func() bool) error {
	hold, spin := 100*time.Microsecond, 50*time.Millisecond
	if d.Adapter.Software {
		hold, spin = 0, time.Millisecond/2
	}
	for start := time.Now(); !done(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch waited := time.Since(start); {
		case waited < hold:
		case waited < spin:
			runtime.Gosched()
		default:
			time.Sleep(time.Millisecond / 2)
		}
	}
	return nil
}
