package device

import (
	"math"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral"
)

// The speeds by which --device auto chooses. They are fitted to what
// internal/bench/peers/devices.py measures on an H100 and its host.
const (
	// cpuFlops is what one processor sustains over a whole pipeline, a second.
	cpuFlops = 15e9
	// cpuScaling is the power of the number of processors by which that grows.
	cpuScaling = 0.6
	// decodeSamples is how many samples one processor reads and decodes, a
	// second. Decoding overlaps with either device's work.
	decodeSamples = 0.6e9

	// gpuStartSeconds covers opening the GPU, compiling kernels and closing it.
	gpuStartSeconds = 0.35
	// gpuFileSeconds is the wait for the round trips that each file needs.
	gpuFileSeconds = 0.5e-3
	// gpuSamples is how many float32s a command moves to and from the GPU, a second.
	gpuSamples = 0.45e9
	// gpuFlops is what the GPU sustains, a second.
	gpuFlops = 5e12
)

// A Work is the size of a job, as far as it bears on the choice of device. The
// zero value stands for a job of unknown size.
type Work struct {
	files   float64
	in, out float64 // float32s that go to the device, and that come back
	flops   float64
}

// Of returns the work of spending flops on each selected sample, and getting
// back out values for each.
func Of(in *input.Input, flops, out float64) Work {
	if in.Promised < 0 {
		return Work{}
	}
	samples := float64(in.Promised) * float64(in.Channels)
	return Work{files: 1, in: samples, out: samples * out, flops: samples * flops}
}

// OfConvolving returns the work of making that many channels from in, each with a filter of that many taps.
func OfConvolving(in *input.Input, taps, channels int) Work {
	share := float64(channels) / float64(in.Channels)
	return Of(in, share*spectral.ConvolverConfig{}.Flops(taps), share)
}

func (w Work) known() bool { return w.files > 0 }

// Plus returns the work of both.
func (w Work) Plus(v Work) Work {
	return Work{w.files + v.files, w.in + v.in, w.out + v.out, w.flops + v.flops}
}

// Times returns k times the work.
func (w Work) Times(k float64) Work { return Work{k * w.files, k * w.in, k * w.out, k * w.flops} }

// Over returns the work of that many files, of which w is a sample.
func (w Work) Over(files int) Work { return w.Times(float64(files) / max(1, w.files)) }

// seconds estimates how long w takes on each device of a machine with that many processors.
func (w Work) seconds(processors int) (cpu, gpu float64) {
	decode := w.in / decodeSamples / min(w.files, float64(processors))
	cpu = w.flops / cpuFlops / math.Pow(float64(processors), cpuScaling)
	gpu = w.files*gpuFileSeconds + (w.in+w.out)/gpuSamples + w.flops/gpuFlops
	return max(decode, cpu), gpuStartSeconds + max(decode, gpu)
}
