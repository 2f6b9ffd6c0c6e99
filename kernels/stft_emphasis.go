package kernels

import (
	"cmp"
	"fmt"
)

// maxFusedMean bounds the samples that one team adds up for a frame's mean.
const maxFusedMean = 1 << 12

// fusesEmphasis reports whether the FFT's load can do both Detrend and Emphasis,
// as it can for the frames of speech models.
func (o STFT) fusesEmphasis() bool {
	return o.Emphasis > 0 && o.Detrend == 1 && !o.twoSided() && !o.Reflect && o.N%2 == 0 && o.N <= maxFusedMean
}

type frameMeansParams struct {
	dst, src        Buffer
	rows, team      int
	frames, samples int // in each signal
	hop, fitted     int
	start           int32
}

// frameMeans returns the mean that Detrend takes from each frame.
func (o STFT) frameMeans(g *gpuPlan) Buffer {
	const team = 8
	rows := o.signals() * o.Frames
	means := Temp(rows)
	fitted := cmp.Or(o.DetrendLen, o.N)
	inside := o.Start >= 0 && o.Start+(o.Frames-1)*o.Hop+fitted <= o.samples()
	wide := flag(inside && (o.Start|o.Hop|fitted)%4 == 0 && (o.signals() == 1 || o.samples()%4 == 0) && g.aligned(4, o.Src))
	k := loadKernel("team frame_means", define("THREADS", eachThreads), define("LEAST_THREADS", eachThreads),
		define("WIDE", wide), view(1+3*wide, "src"))
	dispatch(g, k, ceilDiv(rows, eachThreads/team), frameMeansParams{
		dst: means, src: o.Src, rows: rows, team: team, frames: o.Frames, samples: o.samples(),
		hop: o.Hop, fitted: fitted, start: int32(o.Start),
	})
	return means
}

type emphasisParams struct {
	grid
	dst, src, window Buffer
	emphasis         float32
}

// emphasisedFrames is cutFrames with Emphasis before the window.
func (o STFT) emphasisedFrames(g *gpuPlan) Buffer {
	bare := o
	bare.Emphasis, bare.Window = 0, g.table(fmt.Sprint("ones", o.N), o.N, func(ones []float32) {
		for i := range ones {
			ones[i] = 1
		}
	})
	src := bare.cutFrames(g)
	frames := Temp(src.Len())
	dispatchEach(g, "emphasis", emphasisParams{grid: grid{src.Len() / o.N, o.N}, dst: frames, src: src, window: o.Window, emphasis: o.Emphasis})
	return frames
}
