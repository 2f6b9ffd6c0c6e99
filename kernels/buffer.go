package kernels

import (
	"errors"
	"fmt"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// A Buffer is a span of float32s that ops read and write. It is a small
// comparable value, and copies of it refer to the same data. The zero Buffer
// means "absent".
//
// There are four kinds: [Device.Alloc] and [Device.Upload] give a span of one
// device's arena, which must be freed; [Wrap], [Constant] and [Temp] give
// buffers that work on any device and need no Free.
type Buffer struct{ span memory.Span }

// Wrap returns x as a Buffer for any device, and allocates nothing. The CPU
// uses x where it lies. A GPU uploads it in each run that reads it and copies
// it back in each run that writes it.
func Wrap(x []float32) Buffer { return Buffer{memory.Wrap(x)} }

// Constant returns a copy of x as a Buffer for any device that cannot be
// written: a window, a filter, a table. A GPU uploads it at first use and
// keeps it until the arena needs the room.
func Constant(x []float32) Buffer {
	data := memory.Aligned(len(x))
	copy(data, x)
	return constantOf(data)
}

// constantOf is Constant without the copy.
func constantOf(data []float32) Buffer { return Buffer{memory.NewConstant(data)} }

// Temp returns n float32s of scratch for any device, to carry data from one op
// to another. It exists only within a run, from its first use to its last;
// concurrent runs each get their own. Parts that the run has not written read as
// zeros, but a run that reads it before writing any of it is an error.
func Temp(n int) Buffer {
	if n < 0 {
		return unusable(fmt.Errorf("Temp(%d): the length cannot be negative", n))
	}
	const largestOnGPU = 1 << 29 // a card may hold what a small container cannot
	if n > max(memory.MachineLen(), largestOnGPU) {
		return unusable(fmt.Errorf("%w: Temp(%d) exceeds this machine's %d bytes of memory", ErrArenaFull, n, 4*memory.MachineLen()))
	}
	return Buffer{memory.NewTemp(n)}
}

// unusable returns a Buffer whose every use fails with err.
func unusable(err error) Buffer { return Buffer{memory.NewInvalid(err)} }

// Alloc returns a buffer of n zeros in the device's arena, which grows as
// needed. When it cannot, or n is past [Info.BufferLimit], the error is [ErrArenaFull].
func (d *Device) Alloc(n int) (Buffer, error) {
	if d = d.orDefault(); d.cpu.Closed() {
		return Buffer{}, memory.ErrDeviceClosed
	}
	if n < 0 {
		return Buffer{}, fmt.Errorf("kernels: Alloc(%d): the length cannot be negative", n)
	}
	s, err := d.arena().Alloc(n)
	if err != nil {
		return Buffer{}, err
	}
	return Buffer{s.Whole()}, nil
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
func (b Buffer) Len() int { return b.span.Len }

// Err reports why b cannot be used, if it cannot: it is the zero Buffer, a bad
// slice, freed, or of a closed device. An op that is given b fails with the same cause.
func (b Buffer) Err() error { return b.span.Err() }

// Slice returns the part of b that x[from:to] would give. For a bad range it
// returns an empty Buffer whose every use is an error that says so.
func (b Buffer) Slice(from, to int) Buffer {
	switch {
	case b.span.Is(memory.Invalid):
		return b
	case from < 0 || to < from || to > b.Len():
		return unusable(fmt.Errorf("Slice(%d, %d) is out of range for a buffer of %d float32s", from, to, b.Len()))
	}
	return Buffer{b.span.Slice(from, to)}
}

// Overlaps reports whether b and o share any element.
func (b Buffer) Overlaps(o Buffer) bool { return b.span.Overlaps(o.span) }

// Read copies b to dst, which must have the same length.
func (b Buffer) Read(dst []float32) error {
	if err := b.checkTransfer("Read", len(dst)); err != nil {
		return err
	}
	if b.span.Is(memory.Allocated) {
		return b.span.Store.Arena.Read(dst, b.span)
	}
	copy(dst, b.span.Floats())
	return nil
}

// Write copies src, which must have the same length, to b.
func (b Buffer) Write(src []float32) error {
	switch err := b.checkTransfer("Write", len(src)); {
	case err != nil:
		return err
	case b.span.Is(memory.Constant):
		return errors.New("kernels: Write: a Constant cannot be written")
	case b.span.Is(memory.Allocated):
		return b.span.Store.Arena.Write(b.span, src)
	}
	copy(b.span.Floats(), src)
	return nil
}

func (b Buffer) checkTransfer(verb string, n int) error {
	switch err := b.Err(); {
	case err != nil:
		return fmt.Errorf("kernels: %s: %w", verb, err)
	case b.span.Is(memory.Temp):
		return fmt.Errorf("kernels: %s: a Temp exists only within a run; use Alloc or Wrap", verb)
	case n != b.Len():
		return fmt.Errorf("kernels: %s: the slice holds %d float32s and the buffer %d; they must be equal", verb, n, b.Len())
	}
	return nil
}

// Free gives an allocated buffer's memory back to its device. Runs in progress
// finish or return [ErrFreed], as later uses and a second Free do. Part of a
// buffer cannot be freed. For the other kinds of buffer, the zero Buffer and
// those of a closed device, Free does nothing.
func (b Buffer) Free() error {
	switch s := b.span.Store; {
	case b.span.Is(memory.Invalid):
		return fmt.Errorf("kernels: Free: %w", b.Err())
	case !b.span.Is(memory.Allocated) || s.Arena.Closed():
	case b.Len() != s.Len:
		return fmt.Errorf("kernels: Free: this is a slice of %d float32s from a buffer of %d; free the whole buffer", b.Len(), s.Len)
	case !s.Free():
		return fmt.Errorf("kernels: Free: %w", ErrFreed)
	}
	return nil
}

func (b Buffer) present() bool { return b != Buffer{} }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
