package kernels

import (
	"context"
	"reflect"

	"github.com/spectro/spectro/kernels/internal/gpurun"
	"github.com/spectro/spectro/kernels/internal/program"
)

// RawKernel is an op that runs any WGSL, with the buffer data and the parameter arg.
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
	dispatch(g, program.NewKernel("raw", o.Source, nil), o.Groups, struct {
		data Buffer
		arg  int
	}{o.Data, o.Arg})
	return nil
}

// GPUState returns what a GPU device holds.
func (d *Device) GPUState() gpurun.State { return d.gpu.State() }

// TuneTransfers replaces a GPU device's Tuning.
func (d *Device) TuneTransfers(chunkLen, blockLen, depth, threads, pieceLen int) {
	if d.gpu != nil {
		d.gpu.Tuning = gpurun.Tuning{ChunkLen: chunkLen, BlockLen: blockLen, Depth: depth, Threads: threads, PieceLen: pieceLen}
	}
}

// LimitPipelines replaces a GPU device's maxPipelines.
func (d *Device) LimitPipelines(n int) { d.gpu.Hardware().LimitPipelines(n) }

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

// OpenProbing is Open of a GPU, with op, which writes n float32s, as Auto's check.
func OpenProbing(cfg Config, n int, op func(dst Buffer) Op) (*Device, error) {
	return openGPU(cfg, func() checkCase { return checkCase{"test", rounding, n, op} })
}

// ZeroOps returns the zero value of each op that SelfCheck runs.
func ZeroOps() (ops []Op) {
	for _, c := range checkCases() {
		for _, op := range appendFlat(nil, []Op{c.op(Temp(c.outputLen))}) {
			ops = append(ops, reflect.Zero(reflect.TypeOf(op)).Interface().(Op))
		}
	}
	return ops
}

// OnlyForTests names the methods in this file that need a GPU.
var OnlyForTests = map[string]bool{"GPUState": true, "LimitPipelines": true, "TuneTransfers": true}
