package audio

import (
	"os"
	"testing"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

// BenchmarkRead opens and decodes the recording that SPECTRO_RECORDING names, or else each short lossy fixture.
func BenchmarkRead(b *testing.B) {
	names := []string{os.Getenv("SPECTRO_RECORDING")}
	if names[0] == "" {
		names = nil
		for _, name := range lossyFixtures {
			names = append(names, formats+name)
		}
	}
	for _, name := range names {
		b.Run(extension(name), func(b *testing.B) {
			var block [][]float32
			for b.Loop() {
				r, err := Open(name, Config{})
				if err != nil {
					b.Fatal(err)
				}
				if block == nil {
					block = pcm.Make[float32](r.Info().Channels, 1<<17)
				}
				for err == nil {
					_, err = r.Read(block)
				}
				b.SetBytes(4 * r.Info().Frames * int64(len(block)))
				must(r, r.Close())
			}
		})
	}
}
