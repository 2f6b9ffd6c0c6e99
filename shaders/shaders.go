// Package shaders holds the WGSL that package kernels runs on a GPU: readable
// kernels as embedded .wgsl files, and a generator that specialises FFT
// kernels. It is text in, text out, and needs no GPU.
//
// A kernel declares neither its parameters nor its bindings. Package kernels
// generates the uniform struct p from a Go struct, and for each buffer in that,
// say src, a binding and the functions that the kernel calls, such as src_at.
// The folder access has them. The entry point is main. Workgroups are numbered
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

//go:embed *.wgsl fft/*.wgsl access/*.wgsl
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
