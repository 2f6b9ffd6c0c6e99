// Features turns a folder of WAV and FLAC clips into Kaldi's 80 bands, with each
// clip's means removed, in batches and on a GPU if there is one.
//
//	go run ./examples/features [CLIPS [OUT]]
//
// CLIPS defaults to testdata/kaldi, and OUT to features. The clips are mono or
// mixed down, at 16 kHz. NAME.wav gives OUT/NAME.wav.npy, of frames × 80.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/npy"
	"github.com/spectro/spectro/spectral/wavio"
)

const rate, bands, batchSize = 16000, 80, 256

func main() {
	flag.Parse()
	if err := run(context.Background(), cmp.Or(flag.Arg(0), "testdata/kaldi"), cmp.Or(flag.Arg(1), "features")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, in, out string) error {
	names, _ := fs.Glob(os.DirFS(in), "*.[wWfF][aAlL][vVaA]*") // only a bad pattern fails
	if len(names) == 0 {
		return fmt.Errorf("there are no clips in %s", in)
	}
	dev, err := kernels.Open(kernels.Config{})
	if err != nil {
		return err
	}
	defer dev.Close()
	kaldi, err1 := spectral.NewKaldi(dev, spectral.KaldiConfig{Rate: rate, Bands: bands})
	cmvn, err2 := spectral.NewCMVN(dev, spectral.CMVNConfig{Width: bands, MeanOnly: true})
	if err := cmp.Or(err1, err2, os.MkdirAll(out, 0o777)); err != nil {
		return err
	}

	for batch := range slices.Chunk(names, batchSize) {
		// The clips lie end to end, and so do their features.
		var samples []float32
		var lengths, sizes []int
		total := 0
		for _, name := range batch {
			audio, err := wavio.ReadFile(filepath.Join(in, name))
			if err != nil {
				return err
			}
			clip := audio.Mono()
			size := kaldi.OutputLen(len(clip))
			if audio.Rate != rate || size == 0 {
				return fmt.Errorf("%s has %d samples at %d Hz; want 25 ms or more at %d Hz", name, len(clip), audio.Rate, rate)
			}
			samples, lengths, sizes, total = append(samples, clip...), append(lengths, len(clip)), append(sizes, size), total+size
		}
		// The bands stay on the device between the two steps.
		logs, features := kernels.Temp(total), make([]float32, total)
		err := dev.Run(ctx,
			kaldi.ApplyBatchOp(logs, kernels.Wrap(samples), lengths),
			cmvn.ApplyBatchOp(kernels.Wrap(features), logs, sizes))
		for i := 0; i < len(batch) && err == nil; i, features = i+1, features[sizes[i]:] {
			err = npy.WriteFile(filepath.Join(out, batch[i]+".npy"), &npy.Array{Shape: []int{sizes[i] / bands, bands}, Data: features[:sizes[i]]})
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("%s has the features of %d clips\n", out, len(names))
	return nil
}
