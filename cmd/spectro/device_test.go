package main

import (
	"testing"

	"github.com/spectro/spectro/kernels"
)

func TestChooseBackend(t *testing.T) {
	recording := func(seconds, flops, out float64) work {
		return (&input{promised: int64(48000 * seconds), channels: 1}).work(flops, out)
	}
	light, heavy := fftFlops(1024)/256, fftFlops(8192)/16
	for _, c := range []struct {
		name        string
		asked, want kernels.Backend
		work        work
	}{
		{"five seconds", kernels.Auto, kernels.CPU, recording(5, light, 0)},
		{"five seconds of heavy work", kernels.Auto, kernels.CPU, recording(5, heavy, 0)},
		{"an hour of heavy work", kernels.Auto, kernels.Auto, recording(3600, heavy, 0)},
		{"a pipe", kernels.Auto, kernels.CPU, (&input{promised: -1, channels: 1}).work(heavy, 0)},
		{"little work for each sample moved", kernels.Auto, kernels.CPU, recording(36000, 1, 1)},
		{"many heavy files", kernels.Auto, kernels.Auto, recording(5, heavy, 0).times(1000)},
		{"asked for the GPU", kernels.GPU, kernels.GPU, recording(5, light, 0)},
		{"asked for the CPU", kernels.CPU, kernels.CPU, recording(3600, heavy, 0)},
	} {
		if got, why := chooseBackend(c.asked, c.work, 4); got != c.want {
			t.Errorf("%s: got %v (%s), want %v", c.name, got, why, c.want)
		}
	}
}

func TestVerboseSaysWhatRanAndWhy(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "a.wav")
	tabulateAll(t, "a.wav -v").says(t, exitDone, "running on the CPU", "an estimated", "wrote a.npy")
	tabulateAll(t, "a.wav -v --device CPU").says(t, exitDone, "running on the CPU", "--device cpu")
}
