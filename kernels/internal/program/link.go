package program

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unique"

	"github.com/spectro/spectro/shaders"
)

// WGSL cannot pass a storage buffer to a function, so each buffer gets its own
// copy of the accessors that the kernel calls. They are the functions in
// shaders/access, where BUF stands for the buffer's name and BINDING for its binding.
const accessorPrefix = "BUF_"

var (
	accessorFiles = map[int]string{1: "words", 2: "pairs", 4: "quads", Mixed: "mixed", Atomic: "atomics"}
	elementTypes  = map[int]string{1: "u32", 2: "vec2u", 4: "vec4u", Mixed: "u32", Atomic: "atomic<u32>"}
)

// An accessor is a function of shaders/access, and the others that it calls.
type accessor struct {
	text  string
	calls []string
}

// accessors holds them by width, and then by name without the prefix.
var accessors = sync.OnceValue(func() map[int]map[string]accessor {
	all := make(map[int]map[string]accessor)
	for width, file := range accessorFiles {
		all[width] = make(map[string]accessor)
		source := shaders.Source("access/"+file) + shaders.Source("access/common")
		for _, text := range strings.Split(source, "\nfn "+accessorPrefix)[1:] {
			name, _, _ := strings.Cut(text, "(")
			text, _, _ = strings.Cut(text, "\n//") // the next one's comment
			a := accessor{text: "fn " + accessorPrefix + strings.TrimSpace(text) + "\n"}
			for _, call := range slices.Sorted(maps.Keys(callsIn(text))) {
				if callee, ok := strings.CutPrefix(call, accessorPrefix); ok {
					a.calls = append(a.calls, callee)
				}
			}
			all[width][name] = a
		}
	}
	return all
})

// callsIn returns the names that come before a parenthesis, outside comments.
func callsIn(source string) map[string]bool {
	names := make(map[string]bool)
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "//")
		for before, rest, ok := strings.Cut(line, "("); ok; before, rest, ok = strings.Cut(rest, "(") {
			head := strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
			names[before[len(head):]] = true
		}
	}
	return names
}

// accessorsOf returns those of a buffer's accessors that are among called.
func accessorsOf(buffer string, called map[string]bool) (names []string) {
	for name := range accessors()[1] {
		if called[buffer+"_"+name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// link returns the shader in which buffer i has binding slots[i].
func (k *Kernel) link(slots []uint8) variant {
	var widths []int // of each binding: the narrowest of its buffers'
	for i, slot := range slots {
		slot &^= largeSlot
		width := cmp.Or(k.widths[k.fields[k.buffers[i]].name], 1)
		if int(slot) == len(widths) {
			widths = append(widths, width)
		}
		widths[slot] = min(widths[slot], width)
	}

	var s strings.Builder
	s.WriteString(k.body + "\nstruct Params {\n")
	for _, f := range k.fields {
		fmt.Fprintf(&s, "    %s: %s,\n", f.name, f.wgslType)
	}
	s.WriteString("}\n@group(0) @binding(0) var<uniform> p: Params;\n")
	// Buffers may share a page, and WebGPU refuses one that is bound as both read and read_write.
	declare := func(binding int, name string, width int) {
		fmt.Fprintf(&s, "@group(0) @binding(%d) var<storage, read_write> %s: array<%s>;\n", binding, name, elementTypes[width])
	}
	var twins []int
	for slot, width := range widths {
		if declare(slot+1, fmt.Sprint("binding", slot+1), width); width == Mixed {
			twins = append(twins, slot)
			declare(len(widths)+len(twins), fmt.Sprint("twin", slot+1), 4)
		}
	}
	for i, slot := range slots {
		mask := uint32(smallLen - 1)
		if slot >= largeSlot {
			slot, mask = slot-largeSlot, math.MaxUint32
		}
		names := strings.NewReplacer("BUF", k.fields[k.buffers[i]].name, "BINDING", fmt.Sprint("binding", slot+1),
			"TWIN", fmt.Sprint("twin", slot+1), "MASK", fmt.Sprintf("%#xu", mask))
		needed := slices.Clone(k.calls[i])
		for n := 0; n < len(needed); n++ {
			a := accessors()[widths[slot]][needed[n]]
			s.WriteString(names.Replace(a.text))
			for _, callee := range a.calls {
				if !slices.Contains(needed, callee) {
					needed = append(needed, callee)
				}
			}
		}
	}
	return variant{&Shader{Name: k.name, Source: unique.Make(s.String()), Bindings: len(widths) + len(twins)}, twins}
}
