package program

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// Dispatch adds a pass of groups workgroups to p, unless there are none. P is a
// struct as params.go describes, and the same one for every pass of a kernel.
//
// Buffers of one store share a binding, so that bindings do not overlap: WebGPU
// forbids that, and compilers count on it. Only the width Mixed breaks the rule.
func Dispatch[P any](p *Program, k *Kernel, groups int, params P) error {
	if groups == 0 {
		return nil
	}
	k.once.Do(func() { k.err = k.prepare(reflect.ValueOf(params)) })
	err := k.err
	switch {
	case err != nil:
	case k.params != reflect.TypeFor[P]():
		err = fmt.Errorf("its parameters are a %v, not a %v", k.params, reflect.TypeFor[P]())
	case groups < 0 || groups > math.MaxInt32:
		err = fmt.Errorf("%d workgroups are out of range", groups)
	default:
		err = p.add(k, groups, unsafe.Pointer(&params))
	}
	if err != nil {
		return fmt.Errorf("kernels: kernel %s: %w", k.name, err)
	}
	return nil
}

func (p *Program) add(k *Kernel, groups int, params unsafe.Pointer) error {
	pass := Pass{Groups: groups, Params: make([]uint32, k.words), Buffers: make([]memory.Span, 0, len(k.buffers))}
	var slots bindingSlots
	for i := range k.fields {
		f := &k.fields[i]
		at := unsafe.Add(params, f.offset)
		if f.length > 0 {
			elements := *(*[]byte)(at) // any slice has this header
			if len(elements) != f.length {
				return errors.New("a slice among its parameters has changed length")
			}
			at = unsafe.Add(unsafe.Pointer(unsafe.SliceData(elements)), uintptr(f.index)*f.size)
		}
		var err error
		switch words := pass.Params[f.word:]; f.kind {
		case wordField:
			words[0] = *(*uint32)(at)
		case boolField:
			words[0] = uint32(*(*uint8)(at))
		case intField, quadsField:
			for j := 0; j < f.words && err == nil; j++ {
				words[j], err = word(unsafe.Slice((*int)(at), f.words)[j])
			}
		case bufferField:
			if b := slices.Index(k.buffers, i); b >= 0 {
				slots[b], words[0], err = p.bind(&pass, *(*memory.Span)(at))
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	v := k.variant(slots)
	pass.Shader = v.shader
	for _, slot := range v.twins {
		pass.Buffers = append(pass.Buffers, pass.Buffers[slot])
	}
	if len(pass.Buffers) > p.Limits.Bindings {
		return fmt.Errorf("it binds %d buffers; this GPU's limit is %d", len(pass.Buffers), p.Limits.Bindings)
	}
	p.Passes = append(p.Passes, pass)
	return nil
}

// bind gives s a binding of the pass, and returns that and where s begins in it.
func (p *Program) bind(pass *Pass, s memory.Span) (slot uint8, start uint32, err error) {
	if s.Is(memory.Invalid) {
		return 0, 0, s.Err()
	}
	bound, off := p.Locate(s)
	if s.Len > 0 && bound.Store == nil {
		return 0, 0, errUndeclared
	}
	if bound.Len > p.Limits.BufferLen {
		return 0, 0, p.Limits.CheckBuffer(bound.Len)
	}
	i := slices.Index(pass.Buffers, bound)
	// An absent buffer has a binding to itself, so that it needs no other shader than a present one.
	if i < 0 || bound.Store == nil {
		i, pass.Buffers = len(pass.Buffers), append(pass.Buffers, bound)
	}
	if bound.Len > smallLen {
		i += largeSlot
	}
	return uint8(i), uint32(off), nil
}

// CheckBuffer refuses a buffer of n float32s that no binding can hold.
func (l Limits) CheckBuffer(n int) error {
	if n > l.BufferLen {
		return fmt.Errorf("%w: %d float32s do not fit in one buffer; the limit is %d bytes", memory.ErrArenaFull, n, 4*l.BufferLen)
	}
	return nil
}
