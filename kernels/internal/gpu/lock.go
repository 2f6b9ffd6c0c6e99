//go:build cgo

package gpu

import (
	"context"
	"sync/atomic"
)

// The binding keeps one stack of error scopes for all threads, and wgpu 0.19
// can deadlock across them, so every call into it holds this lock.
var (
	binding = make(chan struct{}, 1)
	queued  atomic.Int32 // goroutines waiting for it, to whom pollers give way
)

func tryLock() bool {
	select {
	case binding <- struct{}{}:
		return true
	default:
		return false
	}
}

func lockUntil(ctx context.Context) error {
	if tryLock() {
		return nil
	}
	queued.Add(1)
	defer queued.Add(-1)
	select {
	case binding <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func lock() { _ = lockUntil(context.Background()) } // that context never ends

func unlock() { <-binding }

// locked runs f under the lock, unless the device is closed.
func (d *Device) locked(ctx context.Context, f func() error) error {
	if err := lockUntil(ctx); err != nil {
		return err
	}
	defer unlock()
	if d.closed.Load() {
		return ErrClosed
	}
	return f()
}
