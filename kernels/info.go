package kernels

import (
	"runtime"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/gpurun"
)

// Info describes an open device, or an adapter that could be opened.
type Info struct {
	Backend  Backend // GPU or CPU
	Index    int     // a GPU's place in [Adapters]
	Name     string  // the adapter's name, or the CPU's architecture
	API      string  // "Vulkan", "Metal" or "D3D12"; empty for the CPU
	Software bool    // an adapter that runs on the CPU, far slower than the CPU back end

	// ArenaLimit is the bytes that all buffers may take. A card does not tell how
	// much it has, so unless Config sets less it is 1 TiB, and the driver decides.
	ArenaLimit int

	BufferLimit    int // the bytes in one buffer: on a GPU 2 GiB at most
	Threads        int // as in Config, with the default resolved; 0 for an adapter that is not open
	WorkgroupBytes int // a GPU's memory for one workgroup
	Invocations    int // the most in one of a GPU's workgroups
}

// Info describes the device.
func (d *Device) Info() Info {
	d = d.orDefault()
	info := Info{Backend: CPU, Name: runtime.GOARCH, BufferLimit: 4 * d.cpu.Limit()}
	if d.gpu != nil {
		info = adapterInfo(d.gpu.Adapter())
		info.BufferLimit = 4 * d.gpu.Limits().BufferLen
	}
	info.ArenaLimit, info.Threads = 4*d.arena().Limit(), d.cpu.Threads()
	return info
}

// Adapters lists the WebGPU adapters in the order that [Open] tries them. If
// there are none, the error is [ErrNoGPU] and says what to install.
func Adapters() ([]Info, error) {
	adapters, err := gpu.Adapters()
	if err != nil {
		return nil, noGPU(err)
	}
	list := make([]Info, len(adapters))
	for i, a := range adapters {
		list[i] = adapterInfo(a)
	}
	return list, nil
}

func adapterInfo(a gpu.Adapter) Info {
	return Info{
		Backend: GPU, Index: a.Index, Name: a.Name, API: a.API, Software: a.Software,
		ArenaLimit: 4 * gpurun.DefaultLimit(a), BufferLimit: a.BufferBytes,
		WorkgroupBytes: a.WorkgroupBytes, Invocations: a.Invocations,
	}
}
