package kernels

import (
	"encoding/binary"
	"strings"
	"sync"

	"github.com/spectro/spectro/kernels/internal/program"
	"github.com/spectro/spectro/shaders"
)

// A setting specialises a kernel's files.
type setting struct {
	name    string // of a constant; if empty, value is the width of buffers
	value   int
	buffers []string // by their names in WGSL
}

// define gives the WGSL a u32 constant.
func define(name string, value int) setting { return setting{name: name, value: value} }

// view binds buffers with elements of width floats, as program.NewKernel describes.
func view(width int, buffers ...string) setting { return setting{value: width, buffers: buffers} }

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// loadedKernels never forgets, so settings must take few values.
var loadedKernels = struct {
	sync.RWMutex
	byKey map[string]*program.Kernel
}{byKey: make(map[string]*program.Kernel)}

// loadKernel returns the kernel made of some files of package shaders, whose
// names are separated by spaces. It is named after the last.
func loadKernel(files string, settings ...setting) *program.Kernel {
	key := append(make([]byte, 0, 256), files...)
	for _, s := range settings {
		key = append(binary.AppendVarint(append(key, 0), int64(s.value)), s.name...)
		for _, name := range s.buffers {
			key = append(append(key, ' '), name...)
		}
	}
	loadedKernels.RLock()
	k := loadedKernels.byKey[string(key)]
	loadedKernels.RUnlock()
	if k == nil {
		k = assembleKernel(strings.Fields(files), settings)
		loadedKernels.Lock()
		loadedKernels.byKey[string(key)] = k
		loadedKernels.Unlock()
	}
	return k
}

func assembleKernel(files []string, settings []setting) *program.Kernel {
	var defines []shaders.Define
	widths := make(map[string]int)
	for _, s := range settings {
		// The copies let a caller's settings stay on its stack.
		if s.name != "" {
			defines = append(defines, shaders.Define{Name: strings.Clone(s.name), Value: s.value})
		}
		for _, name := range s.buffers {
			widths[strings.Clone(name)] = s.value
		}
	}
	body := shaders.Source(files[0], defines...)
	for _, file := range files[1:] {
		body += "\n" + shaders.Source(file)
	}
	return program.NewKernel(files[len(files)-1], body, widths)
}
