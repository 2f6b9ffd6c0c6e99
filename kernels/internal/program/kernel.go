package program

import (
	"fmt"
	"reflect"
	"sync"
	"unique"
)

// Widths beside 1, 2 and 4. Of the buffers that share a binding, the least decides.
const (
	// Mixed is for a buffer that is stored in both words and quads. It is bound
	// twice, the only overlap of bindings that there is: WebGPU forbids it, and wgpu
	// allows it. Without it, such kernels take a fifth to a third longer on an H100.
	Mixed = -1
	// Atomic is for a buffer whose words are reached atomically.
	Atomic = -2
)

// A Kernel is WGSL that declares neither its parameters nor its bindings: those
// are generated. Keep and reuse it, since it remembers what was generated.
type Kernel struct {
	name, body string
	widths     map[string]int

	once sync.Once // at the first pass, which shows the parameters
	err  error
	layout
	params  reflect.Type
	buffers []int      // the fields whose accessors body calls
	calls   [][]string // those accessors, for each

	mu      sync.Mutex
	shaders map[bindingSlots]variant
}

// bindingSlots holds the binding of each of a kernel's buffers, plus largeSlot if
// that is longer than smallLen.
type bindingSlots [ParamWords]uint8

// A variant is a shader, and the bindings that it repeats after the others.
type variant struct {
	shader *Shader
	twins  []int
}

const (
	largeSlot = 1 << 7
	// In a binding of up to this many float32s, the driver's checks of the bounds
	// can be made cheaper: see shaders/access/common.wgsl.
	smallLen = 1 << 28
)

// A Shader is a kernel made whole for one way of sharing bindings.
type Shader struct {
	Name     string
	Source   unique.Handle[string]
	Bindings int // of storage, numbered from 1; binding 0 is Params
}

// NewKernel returns a kernel whose entry point is main.
//
// widths gives some of its buffers, by their names in WGSL, an element of 2 or
// 4 floats in place of 1. Accesses of that width are then single instructions.
// Loads of other widths work too, but no store may be narrower: on some GPUs
// that rewrites the whole element.
func NewKernel(name, body string, widths map[string]int) *Kernel {
	return &Kernel{name: name, body: body, widths: widths}
}

func (k *Kernel) prepare(params reflect.Value) error {
	k.params = params.Type()
	if err := k.add("", params, 0); err != nil {
		return err
	}
	for name, width := range k.widths {
		if !k.isBuffer(name) || accessorFiles[width] == "" {
			return fmt.Errorf("%s has the width %d; want a buffer of %v, and 1, 2, 4, Mixed or Atomic", name, width, k.params)
		}
	}
	called := callsIn(k.body)
	for i, f := range k.fields {
		if f.kind != bufferField {
			continue
		}
		if calls := accessorsOf(f.name, called); len(calls) > 0 {
			k.buffers, k.calls = append(k.buffers, i), append(k.calls, calls)
		}
	}
	k.shaders = make(map[bindingSlots]variant)
	return nil
}

func (k *Kernel) variant(slots bindingSlots) variant {
	k.mu.Lock()
	defer k.mu.Unlock()
	v, ok := k.shaders[slots]
	if !ok {
		v = k.link(slots[:len(k.buffers)])
		k.shaders[slots] = v
	}
	return v
}
