package kernels

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"
)

// A Buffer is a span of float32s that ops read and write. It is a small
// comparable value, and copies of it refer to the same data. The zero Buffer
// means "absent".
//
// There are four kinds: [Device.Alloc] and [Device.Upload] give a span of one
// device's arena, which must be freed; [Wrap], [Constant] and [Temp] give
// buffers that work on any device and need no Free.
type Buffer struct {
	store  *storage
	host   *float32 // the first element of a wrapped slice
	off, n int      // off is within store, and 0 for a wrapped slice
}

type bufferKind uint8

const (
	allocatedBuffer bufferKind = iota
	wrappedBuffer
	constantBuffer
	tempBuffer
	invalidBuffer
)

// storage is what a Buffer and its slices share.
type storage struct {
	kind  bufferKind
	n     int
	data  []float32 // a constant, or an allocation on the CPU
	dev   *Device   // the owner of an allocation
	addr  int       // the arena index of an allocation on a GPU
	freed atomic.Bool
	err   error // what is wrong with an invalid buffer
}

var (
	goMemory  = storage{kind: wrappedBuffer}
	errAbsent = errors.New("buffer is missing (the zero Buffer)")
)

// Wrap returns x as a Buffer for any device, and allocates nothing. The CPU
// uses x where it lies. A GPU uploads it in each run that reads it and copies
// it back in each run that writes it.
func Wrap(x []float32) Buffer {
	if len(x) == 0 {
		return Buffer{store: &goMemory}
	}
	return Buffer{store: &goMemory, host: &x[0], n: len(x)}
}

// Constant returns a copy of x as a Buffer for any device that cannot be
// written: a window, a filter, a table. A GPU uploads it at first use and
// keeps it until the arena needs the room.
func Constant(x []float32) Buffer {
	data := alignedFloats(len(x))
	copy(data, x)
	return constantOf(data)
}

// constantOf is Constant without the copy.
func constantOf(data []float32) Buffer {
	return Buffer{store: &storage{kind: constantBuffer, n: len(data), data: data}, n: len(data)}
}

// Temp returns n float32s of scratch for any device, to carry data from one op
// to another. It starts with unspecified contents and exists only within a
// run, from its first use to its last; concurrent runs each get their own. A
// run that reads it before writing to it is an error.
func Temp(n int) Buffer {
	if n < 0 {
		return unusable(fmt.Errorf("Temp(%d): the length cannot be negative", n))
	}
	if n > machineBytes/4 {
		return unusable(fmt.Errorf("%w: Temp(%d) exceeds this machine's %d bytes of memory", ErrArenaFull, n, machineBytes))
	}
	return Buffer{store: &storage{kind: tempBuffer, n: n}, n: n}
}

// unusable returns a Buffer whose every use fails with err.
func unusable(err error) Buffer {
	return Buffer{store: &storage{kind: invalidBuffer, err: err}}
}

// Alloc returns a buffer of n zeros in the device's arena, which grows as
// needed. When it cannot, the error is [ErrArenaFull].
func (d *Device) Alloc(n int) (Buffer, error) {
	if d = d.orDefault(); d.closed.Load() {
		return Buffer{}, errClosed
	}
	if n < 0 {
		return Buffer{}, fmt.Errorf("kernels: Alloc(%d): the length cannot be negative", n)
	}
	s := &storage{n: n, dev: d}
	var err error
	if d.gpu != nil {
		s.addr, err = d.gpu.alloc(n)
	} else {
		s.data, err = d.allocOnCPU(n)
	}
	if err != nil {
		return Buffer{}, err
	}
	return Buffer{store: s, n: n}, nil
}

func (d *Device) allocOnCPU(n int) ([]float32, error) {
	limit := d.cpuArenaBytes()
	for {
		used := d.allocated.Load()
		if n > (limit-int(used))/4 {
			return nil, arenaFull(n, int(used), limit)
		}
		if d.allocated.CompareAndSwap(used, used+4*int64(n)) {
			return alignedFloats(n), nil
		}
	}
}

func (d *Device) cpuArenaBytes() int {
	if d.arenaLimit > 0 {
		return min(d.arenaLimit, machineBytes)
	}
	return machineBytes
}

func arenaFull(n, usedBytes, limitBytes int) error {
	return fmt.Errorf("kernels: %w: no room for %d float32s in one piece; the limit is %d bytes, of which %d are in use",
		ErrArenaFull, n, limitBytes, usedBytes)
}

// Upload allocates a buffer as [Device.Alloc] does and copies x into it.
func (d *Device) Upload(x []float32) (Buffer, error) {
	b, err := d.Alloc(len(x))
	if err != nil {
		return Buffer{}, err
	}
	if err := b.Write(x); err != nil {
		_ = b.Free() // the first error says more
		return Buffer{}, err
	}
	return b, nil
}

// Len returns the number of float32s in b.
func (b Buffer) Len() int { return b.n }

// Slice returns the part of b that x[from:to] would give. For a bad range it
// returns an empty Buffer whose every use is an error that says so.
func (b Buffer) Slice(from, to int) Buffer {
	switch {
	case b.is(invalidBuffer):
		return b
	case from < 0 || to < from || to > b.n:
		return unusable(fmt.Errorf("Slice(%d, %d) is out of range for a buffer of %d float32s", from, to, b.n))
	case b.is(wrappedBuffer):
		return Wrap(b.hostFloats()[from:to])
	}
	return Buffer{store: b.store, off: b.off + from, n: to - from}
}

// Overlaps reports whether b and o share any element.
func (b Buffer) Overlaps(o Buffer) bool {
	return b.store == o.store && max(b.start(), o.start()) < min(b.start()+b.n, o.start()+o.n)
}

// Read copies b to dst, which must have the same length.
func (b Buffer) Read(dst []float32) error {
	if err := b.checkTransfer("Read", len(dst)); err != nil {
		return err
	}
	if b.onDevice() {
		return b.store.dev.gpu.read(dst, b)
	}
	copy(dst, b.hostFloats())
	return nil
}

// Write copies src, which must have the same length, to b.
func (b Buffer) Write(src []float32) error {
	if err := b.checkTransfer("Write", len(src)); err != nil {
		return err
	}
	if b.is(constantBuffer) {
		return errors.New("kernels: Write: a Constant cannot be written")
	}
	if b.onDevice() {
		return b.store.dev.gpu.write(b, src)
	}
	copy(b.hostFloats(), src)
	return nil
}

func (b Buffer) checkTransfer(verb string, n int) error {
	switch err := b.live(); {
	case err != nil:
		return fmt.Errorf("kernels: %s: %w", verb, err)
	case b.is(tempBuffer):
		return fmt.Errorf("kernels: %s: a Temp exists only within a run; use Alloc or Wrap", verb)
	case n != b.n:
		return fmt.Errorf("kernels: %s: the slice holds %d float32s and the buffer %d; they must be equal", verb, n, b.n)
	}
	return nil
}

// Free gives an allocated buffer's room back to its device. Runs in progress
// finish or return [ErrFreed], as later uses and a second Free do. Part of a
// buffer cannot be freed. For the other kinds of buffer, the zero Buffer and
// those of a closed device, Free does nothing.
func (b Buffer) Free() error {
	if b.is(invalidBuffer) {
		return fmt.Errorf("kernels: Free: %w", b.store.err)
	}
	if !b.is(allocatedBuffer) || b.store.dev.closed.Load() {
		return nil
	}
	s := b.store
	if b.n != s.n {
		return fmt.Errorf("kernels: Free: this is a slice of %d float32s from a buffer of %d; free the whole buffer", b.n, s.n)
	}
	if s.freed.Swap(true) {
		return fmt.Errorf("kernels: Free: %w", ErrFreed)
	}
	if s.dev.gpu != nil {
		s.dev.gpu.free(s.addr, s.n)
	} else {
		// A run may still hold s.data, so the collector decides when it goes.
		s.dev.allocated.Add(-4 * int64(s.n))
	}
	return nil
}

// live reports why b cannot be used, if it cannot.
func (b Buffer) live() error {
	switch s := b.store; {
	case s == nil:
		return errAbsent
	case s.kind != allocatedBuffer:
		return s.err
	case s.dev.closed.Load():
		return ErrClosed
	case s.freed.Load():
		return ErrFreed
	}
	return nil
}

func (b Buffer) is(kind bufferKind) bool { return b.store != nil && b.store.kind == kind }

// onDevice reports whether b was allocated in a GPU's arena.
func (b Buffer) onDevice() bool { return b.is(allocatedBuffer) && b.store.dev.gpu != nil }

// hostFloats returns the Go memory behind a wrapped slice, a constant or a CPU allocation.
func (b Buffer) hostFloats() []float32 {
	if b.is(wrappedBuffer) {
		return unsafe.Slice(b.host, b.n)
	}
	return b.store.data[b.off : b.off+b.n : b.off+b.n]
}

// start returns b's position in float32s, comparable among buffers that share a store.
func (b Buffer) start() int {
	return int(uintptr(unsafe.Pointer(b.host))/4) + b.off
}

// alignedFloats returns n zeros that start on a cache line.
func alignedFloats(n int) []float32 {
	x := make([]float32, n+lineFloats-1)
	skip := int(-uintptr(unsafe.Pointer(&x[0])) / 4 % lineFloats)
	return x[skip : skip+n : skip+n]
}

// lineFloats is the float32s in a 64-byte cache line.
const lineFloats = 16

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
