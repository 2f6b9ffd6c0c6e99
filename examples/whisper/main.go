// Whisper computes the input features of OpenAI's Whisper models from a
// recording at any rate, on a GPU if there is one.
//
//	go run ./examples/whisper [IN.wav [OUT.f32]]
//
// IN.wav defaults to testdata/speech.wav. OUT.f32 receives little-endian
// float32s, pieces × 80 bands × 3000 frames, as the models' encoder takes them.
package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/wavio"
)

func main() {
	flag.Parse()
	if err := run(cmp.Or(flag.Arg(0), "testdata/speech.wav"), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(in, out string) error {
	audio, err := wavio.ReadFile(in)
	if err != nil {
		return err
	}
	samples := audio.Mono()
	if len(samples) == 0 {
		return fmt.Errorf("%s has no samples", in)
	}
	dev, err := kernels.Open(kernels.Config{})
	if err != nil {
		return err
	}
	defer dev.Close()
	plan, err := spectral.NewWhisper(dev, spectral.WhisperConfig{Rate: audio.Rate})
	if err != nil {
		return err
	}

	// The features stay on the device until they are transposed.
	features := make([]float32, plan.OutputLen(len(samples)))
	pieces := len(features) / (spectral.WhisperFrames * plan.Width())
	frames := kernels.Temp(len(features))
	err = dev.Run(context.Background(),
		plan.ApplyOp(frames, kernels.Wrap(samples)),
		kernels.Permute{
			Dst: kernels.Wrap(features), Src: frames,
			Shape: []int{pieces, spectral.WhisperFrames, plan.Width()}, Axes: []int{0, 2, 1},
		})
	if err != nil {
		return err
	}
	fmt.Printf("%.1f s at %d Hz give %d × %d × %d features, from %.3f to %.3f\n", float64(len(samples))/float64(audio.Rate),
		audio.Rate, pieces, plan.Width(), spectral.WhisperFrames, slices.Min(features), slices.Max(features))
	if out == "" {
		return nil
	}
	data, err := binary.Append(nil, binary.LittleEndian, features)
	if err != nil {
		return err
	}
	return os.WriteFile(out, data, 0o666)
}
