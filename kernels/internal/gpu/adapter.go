//go:build cgo

package gpu

import (
	"cmp"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"

	"github.com/cogentcore/webgpu/wgpu"
)

// Adapters lists the adapters, best first, or says what is missing.
func Adapters() ([]Adapter, error) {
	lock()
	defer unlock()
	adapters, release := enumerate()
	defer release()
	return describeAll(adapters)
}

func describeAll(adapters []*wgpu.Adapter) ([]Adapter, error) {
	if len(adapters) == 0 {
		return nil, errNoAdapter()
	}
	list := make([]Adapter, len(adapters))
	for i, a := range adapters {
		list[i] = describe(a.GetInfo(), a.GetLimits().Limits)
		list[i].Index = i
	}
	return list, nil
}

func errNoAdapter() error {
	if runtime.GOOS == "linux" {
		return errors.New("found no Vulkan adapter; install the loader (libvulkan1) and a driver: " +
			"mesa-vulkan-drivers for AMD, Intel or software rendering, or NVIDIA's own with libegl1 and libglvnd0")
	}
	return errors.New("found no Metal, Direct3D 12 or Vulkan adapter; install or update the graphics driver")
}

// instance is kept once it has found an adapter, and is guarded by the lock.
// Each new one loads the drivers again, and after a few dozen NVIDIA's no longer loads.
var instance *wgpu.Instance

// enumerate returns the adapters, best first, and a function that releases
// them. A device keeps its own references.
func enumerate() (adapters []*wgpu.Adapter, release func()) {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	defer silenceMesa()()
	if instance == nil {
		if instance = newInstance(); instance == nil {
			return nil, func() {}
		}
	}
	if adapters = instance.EnumerateAdapters(nil); len(adapters) == 0 {
		instance.Release()
		instance = nil
	}
	slices.SortStableFunc(adapters, func(a, b *wgpu.Adapter) int {
		return cmp.Compare(rank(a.GetInfo()), rank(b.GetInfo()))
	})
	return adapters, func() {
		for _, a := range adapters {
			a.Release()
		}
	}
}

// silenceMesa turns off Mesa's device-selection layer until restore is called,
// where it would print a complaint about XDG_RUNTIME_DIR and has no choice to make.
func silenceMesa() (restore func()) {
	const off = "NODEVICE_SELECT"
	settings := os.Getenv("XDG_RUNTIME_DIR") + os.Getenv("MESA_VK_DEVICE_SELECT") + os.Getenv("DRI_PRIME") + os.Getenv(off)
	if runtime.GOOS != "linux" || settings != "" {
		return func() {}
	}
	_ = os.Setenv(off, "1") // failing costs only the complaint
	return func() { _ = os.Unsetenv(off) }
}

func rank(info wgpu.AdapterInfo) int {
	return slices.Index([]wgpu.AdapterType{
		wgpu.AdapterTypeDiscreteGPU, wgpu.AdapterTypeIntegratedGPU, wgpu.AdapterTypeUnknown, wgpu.AdapterTypeCPU,
	}, info.AdapterType)
}

var apiNames = map[wgpu.BackendType]string{
	wgpu.BackendTypeVulkan: "Vulkan", wgpu.BackendTypeMetal: "Metal", wgpu.BackendTypeD3D12: "D3D12",
}

func describe(info wgpu.AdapterInfo, limits wgpu.Limits) Adapter {
	// wgpu 0.19 puts a hexadecimal id in Name and the name in DriverDescription; 22 does not.
	name := info.Name
	if len(name) < 2 || name[:2] == "0x" {
		name = info.DriverDescription
	}
	a := Adapter{
		Name:     name,
		API:      apiNames[info.BackendType],
		Vendor:   int(info.VendorId),
		Software: info.AdapterType == wgpu.AdapterTypeCPU,
		Discrete: info.AdapterType == wgpu.AdapterTypeDiscreteGPU,
		// wgpu cuts these limits to 32 bits, and takes the all-ones that NVIDIA
		// reports for "unlimited" to mean "the default".
		BufferBytes:    int(min(limits.MaxStorageBufferBindingSize, limits.MaxBufferSize, 1<<31, math.MaxInt) &^ 255),
		WorkgroupBytes: int(limits.MaxComputeWorkgroupStorageSize),
		Invocations:    int(min(limits.MaxComputeInvocationsPerWorkgroup, limits.MaxComputeWorkgroupSizeX)),
		Bindings:       int(min(limits.MaxStorageBuffersPerShaderStage, maxBindings)),
	}
	if info.BackendType == wgpu.BackendTypeMetal {
		// Metal's true limit is each pipeline's own, and falls as its registers
		// rise. A dispatch that exceeds it is skipped without an error.
		a.Invocations = min(a.Invocations, 256)
	}
	return a
}
