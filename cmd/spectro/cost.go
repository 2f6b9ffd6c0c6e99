package main

import "math"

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

// A work is the size of a job, as far as it bears on the choice of device. The
// zero value stands for a job of unknown size.
type work struct {
	files   float64
	in, out float64 // float32s that go to the device, and that come back
	flops   float64
}

// work returns the work of spending flops on each selected sample, and getting
// back out values for each.
func (in *input) work(flops, out float64) work {
	if in.promised < 0 {
		return work{}
	}
	samples := float64(in.promised) * float64(in.channels)
	return work{files: 1, in: samples, out: samples * out, flops: samples * flops}
}

// fftFlops returns the usual count of operations in a real FFT of n points,
// with a window before it and a product after.
func fftFlops(n int) float64 { return float64(n) * (2.5*math.Log2(float64(max(n, 1))) + 3) }

func (w work) known() bool { return w.files > 0 }

func (w work) plus(v work) work {
	return work{w.files + v.files, w.in + v.in, w.out + v.out, w.flops + v.flops}
}

func (w work) times(k float64) work { return work{k * w.files, k * w.in, k * w.out, k * w.flops} }

// seconds estimates how long w takes on each device of a machine with that many processors.
func (w work) seconds(processors int) (cpu, gpu float64) {
	decode := w.in / decodeSamples / min(w.files, float64(processors))
	cpu = w.flops / cpuFlops / math.Pow(float64(processors), cpuScaling)
	gpu = w.files*gpuFileSeconds + (w.in+w.out)/gpuSamples + w.flops/gpuFlops
	return max(decode, cpu), gpuStartSeconds + max(decode, gpu)
}
