package device

import (
	"testing"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func TestChooseBackend(t *testing.T) {
	recording := func(seconds, flops, out float64) Work {
		return Of(&input.Input{Promised: int64(48000 * seconds), Channels: 1}, flops, out)
	}
	light, heavy := spectral.STFTConfig{N: 1024}.Flops(), spectral.STFTConfig{N: 8192, Hop: 16}.Flops()
	for _, c := range []struct {
		name        string
		asked, want kernels.Backend
		work        Work
	}{
		{"five seconds", kernels.Auto, kernels.CPU, recording(5, light, 0)},
		{"five seconds of heavy work", kernels.Auto, kernels.CPU, recording(5, heavy, 0)},
		{"an hour of heavy work", kernels.Auto, kernels.Auto, recording(3600, heavy, 0)},
		{"a pipe", kernels.Auto, kernels.CPU, Of(&input.Input{Promised: -1, Channels: 1}, heavy, 0)},
		{"little work for each sample moved", kernels.Auto, kernels.CPU, recording(36000, 1, 1)},
		{"many heavy files", kernels.Auto, kernels.Auto, recording(5, heavy, 0).Times(1000)},
		{"asked for the GPU", kernels.GPU, kernels.GPU, recording(5, light, 0)},
		{"asked for the CPU", kernels.CPU, kernels.CPU, recording(3600, heavy, 0)},
	} {
		if got, why := chooseBackend(c.asked, c.work, 4); got != c.want {
			t.Errorf("%s: got %v (%s), want %v", c.name, got, why, c.want)
		}
	}
}
