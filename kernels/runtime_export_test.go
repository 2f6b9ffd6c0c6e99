package kernels

import "context"

// RawKernel is an op that runs any WGSL, whose parameters are Data's address, its length and Arg.
type RawKernel struct {
	Source      string
	Groups, Arg int
	Data        Buffer
}

func (o RawKernel) check(c *checker) error {
	c.reads("Data", o.Data, o.Data.Len())
	c.writes("Data", o.Data, o.Data.Len())
	c.inPlace("Data", "Data")
	return c.err()
}

// onCPU writes ones, for a comparison to differ from.
func (o RawKernel) onCPU(c *cpuRun) error {
	data := c.floats(o.Data)
	for i := range data {
		data[i] = 1
	}
	return nil
}

func (o RawKernel) onGPU(g *gpuPlan) error {
	g.dispatch(gpuKernel{"raw", o.Source}, o.Groups, o.Data, u32(o.Data.Len()), u32(o.Arg))
	return nil
}

// GPUState is what a GPU device holds. Lengths are in float32s.
type GPUState struct{ ArenaLen, Used, Leases, Constants, Pipelines, Submits int }

func (d *Device) GPUState() GPUState {
	g := d.gpu
	g.mu.Lock()
	defer g.mu.Unlock()
	return GPUState{g.arena.size, g.arena.spans.used, g.leases, len(g.arena.constants), g.pipelines.weight, g.submits}
}

// TuneTransfers replaces a GPU device's transferTuning.
func (d *Device) TuneTransfers(chunkLen, blockLen, depth, threads, pieceLen int) {
	if d.gpu != nil {
		d.gpu.tuning = transferTuning{chunkLen, blockLen, depth, threads, pieceLen}
	}
}

// LimitPipelines replaces a GPU device's maxPipelines.
func (d *Device) LimitPipelines(n int) { d.gpu.pipelines.budget = n }

// SelfCheckOps is SelfCheck of the given ops, each of which writes n float32s.
func (d *Device) SelfCheckOps(n int, ops ...func(dst Buffer) Op) ([]CheckResult, error) {
	var cases []checkCase
	for _, op := range ops {
		cases = append(cases, checkCase{"test", rounding, n, op})
	}
	return d.selfCheck(context.Background(), cases)
}

// SelfCheckedOps returns the names of the ops that SelfCheck runs.
func SelfCheckedOps() (names []string) {
	for _, c := range checkCases() {
		for _, op := range appendFlat(nil, []Op{c.op(Temp(c.outputLen))}) {
			names = append(names, opName(op))
		}
	}
	return names
}
