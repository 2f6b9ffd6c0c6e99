// Package shaders holds the WGSL that package kernels runs on a GPU: readable
// kernels as embedded .wgsl files, and a generator that specialises FFT
// kernels. It is text in, text out, and needs no GPU.
//
// Every kernel has the same interface. Bindings 0 to 3 of group 0 are each the
// whole arena, declared with whichever element type the kernel finds handy;
// binding 4 is a uniform struct of 32-bit words holding arena indices and
// sizes; the entry point is main. Workgroups are numbered
// workgroup_id.x + workgroup_id.y*num_workgroups.x, and there may be more of
// them than there is work.
//
// The package serves package kernels, and people who want to read the WGSL. The
// kernels' names and text may change in any release.
package shaders

import (
	"embed"
	"strconv"
	"sync"
)

//go:embed *.wgsl fft/*.wgsl
var files embed.FS

// sources maps a name followed by its definitions to the finished text.
var sources sync.Map

// A Define gives a kernel a u32 constant.
type Define struct {
	Name  string
	Value int
}

// Source returns the kernel in the file name.wgsl, preceded by a constant
// declaration for each define. It returns "" if there is no such kernel.
func Source(name string, defines ...Define) string {
	var head string
	for _, d := range defines {
		head += "const " + d.Name + " = " + strconv.Itoa(d.Value) + "u;\n"
	}
	key := name + "\n" + head
	if text, ok := sources.Load(key); ok {
		return text.(string)
	}
	body, err := files.ReadFile(name + ".wgsl")
	if err != nil {
		return ""
	}
	text := head + string(body)
	sources.Store(key, text)
	return text
}
