package memory

import "sync/atomic"

// Kind says where a store's memory comes from.
type Kind uint8

// The kinds.
const (
	Allocated Kind = iota // from one device's arena, until it is freed
	Wrapped               // Go memory, all of which is one store
	Constant              // a private copy that is only read
	Temp                  // scratch that exists within a run
	Invalid               // nothing: every use is an error
)

// An Arena is a device's side of its allocations.
type Arena interface {
	Closed() bool
	Read(dst []float32, src Span) error
	Write(dst Span, src []float32) error
	// Reclaim is called once, when a store is freed and nothing holds it.
	Reclaim(*Store)
}

// A Store is what a span and its slices share.
type Store struct {
	Kind Kind
	Len  int
	Data []float32 // of a constant, or of an allocation on the CPU

	Arena      Arena // the owner of an allocation
	Page, Addr int   // where that lies on a GPU

	state atomic.Int32 // freedBit, plus the number of holders
	err   error        // what is wrong with an invalid store
}

const freedBit = 1 << 30

// Whole returns the span of all of s.
func (s *Store) Whole() Span { return Span{Store: s, Len: s.Len} }

// NewConstant returns a constant that takes data as its own.
func NewConstant(data []float32) Span {
	return (&Store{Kind: Constant, Len: len(data), Data: data}).Whole()
}

// NewTemp returns n float32s of scratch.
func NewTemp(n int) Span { return (&Store{Kind: Temp, Len: n}).Whole() }

// NewInvalid returns a span whose every use fails with err.
func NewInvalid(err error) Span { return Span{Store: &Store{Kind: Invalid, err: err}} }

// Hold keeps an allocation's memory until Release, even if it is freed meanwhile.
// It fails if the allocation is freed already.
func (s *Store) Hold() error {
	for {
		state := s.state.Load()
		if state&freedBit != 0 {
			if s.Arena.Closed() {
				return ErrClosed
			}
			return ErrFreed
		}
		if s.state.CompareAndSwap(state, state+1) {
			return nil
		}
	}
}

// Release undoes a Hold.
func (s *Store) Release() {
	if s.state.Add(-1) == freedBit {
		s.Arena.Reclaim(s)
	}
}

// Free gives an allocation back as soon as nothing holds it. It reports
// whether this was the first call.
func (s *Store) Free() bool {
	state := s.state.Or(freedBit)
	if state == 0 {
		s.Arena.Reclaim(s)
	}
	return state&freedBit == 0
}
