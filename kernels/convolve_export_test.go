package kernels

import "fmt"

// forcedConvolve is a Convolve that leaves the planner no choice.
type forcedConvolve struct {
	Convolve
	cpu blocking
	gpu func(Convolve, *gpuPlan) error
}

func (o forcedConvolve) onCPU(c *cpuRun) error  { return o.inBlocks(c, o.cpu) }
func (o forcedConvolve) onGPU(g *gpuPlan) error { return o.gpu(o.Convolve, g) }

// Methods returns o once for each way in which dev can do it.
func (o Convolve) Methods(dev *Device) map[string]Op {
	methods := map[string]Op{"planned": o}
	if dev.orDefault().gpu != nil {
		methods["direct"] = forcedConvolve{Convolve: o, gpu: Convolve.directOnGPU}
		methods["fft"] = forcedConvolve{Convolve: o, gpu: Convolve.byFFTOnGPU}
		return methods
	}
	for b := range o.blockings() {
		methods[fmt.Sprintf("%+v", b)] = forcedConvolve{Convolve: o, cpu: b}
	}
	return methods
}

// CPUMethod returns the name under which Methods lists the CPU planner's choice.
func (o Convolve) CPUMethod() string { return fmt.Sprintf("%+v", o.cheapestBlocking()) }
