// Package memory says what a kernels.Buffer is: a span of a store. It also has
// what both back ends need to manage memory. Lengths count float32s unless
// their names say bytes.
package memory

import "unsafe"

// A Span is Len float32s of a Store. It is comparable, and the zero Span is absent.
type Span struct {
	Store *Store
	host  *float32 // the first element of a wrapped slice
	// Off is within Store, and 0 for a wrapped slice.
	Off, Len int
}

var goMemory = Store{Kind: Wrapped}

// Wrap returns the span of x itself.
func Wrap(x []float32) Span {
	if len(x) == 0 {
		return Span{Store: &goMemory}
	}
	return Span{Store: &goMemory, host: &x[0], Len: len(x)}
}

// Is reports whether s is present and its store is of that kind.
func (s Span) Is(kind Kind) bool { return s.Store != nil && s.Store.Kind == kind }

// Slice returns a part of s. The range must be valid.
func (s Span) Slice(from, to int) Span {
	if s.Is(Wrapped) {
		return Wrap(s.Floats()[from:to])
	}
	return Span{Store: s.Store, Off: s.Off + from, Len: to - from}
}

// Start returns a position that is comparable among the spans of one store.
func (s Span) Start() int { return int(uintptr(unsafe.Pointer(s.host))/4) + s.Off }

// End returns the position past the last element.
func (s Span) End() int { return s.Start() + s.Len }

// Overlaps reports whether s and o share any element.
func (s Span) Overlaps(o Span) bool {
	return s.Store == o.Store && max(s.Start(), o.Start()) < min(s.End(), o.End())
}

// Covers reports whether all of o lies in s.
func (s Span) Covers(o Span) bool {
	return s.Store == o.Store && s.Start() <= o.Start() && o.End() <= s.End()
}

// Floats returns the Go memory behind a wrapped slice, a constant, or an
// allocation on the CPU that the caller holds.
func (s Span) Floats() []float32 {
	if s.Store.Kind == Wrapped {
		return unsafe.Slice(s.host, s.Len)
	}
	return s.Store.Data[s.Off : s.Off+s.Len : s.Off+s.Len]
}

// Err reports why s cannot be used, if it cannot.
func (s Span) Err() error {
	switch store := s.Store; {
	case store == nil:
		return errAbsent
	case store.Kind != Allocated:
		return store.err
	case store.Arena.Closed():
		return ErrClosed
	case store.state.Load()&freedBit != 0:
		return ErrFreed
	}
	return nil
}

// LineLen is the float32s in a 64-byte cache line.
const LineLen = 16

// Aligned returns n zeros that start on a cache line.
func Aligned(n int) []float32 {
	x := make([]float32, n+LineLen-1)
	skip := int(-uintptr(unsafe.Pointer(&x[0])) / 4 % LineLen)
	return x[skip : skip+n : skip+n]
}
