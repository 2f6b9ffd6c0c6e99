package spectral_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/spectro/spectro/spectral"
)

func ExampleKaldi() {
	kaldi, err := spectral.NewKaldi(nil, spectral.KaldiConfig{Bands: 80})
	if err != nil {
		log.Fatal(err)
	}
	clips := [][]float32{oneSecond(300, 0.5), oneSecond(3000, 0.01)[:5000]}
	features := make([][]float32, len(clips))
	for i, clip := range clips {
		features[i] = make([]float32, kaldi.OutputLen(len(clip)))
	}
	if err := kaldi.ApplyBatch(context.Background(), features, clips); err != nil {
		log.Fatal(err)
	}
	for _, frames := range features {
		loudest := slices.Index(frames, slices.Max(frames[:80]))
		fmt.Printf("%d frames, loudest at %.1f kHz\n", len(frames)/80, kaldi.Frequencies()[loudest]/1000)
	}
	// Output:
	// 98 frames, loudest at 0.3 kHz
	// 29 frames, loudest at 3.0 kHz
}

// Features with their derivatives, from a recording at another rate, in constant memory.
func ExampleChain() {
	resampler, err := spectral.NewResampler(nil, spectral.ResamplerConfig{From: 16000, To: 8000})
	if err != nil {
		log.Fatal(err)
	}
	mel, err := spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 256, Hop: 80, Bands: 26, MFCC: 13})
	if err != nil {
		log.Fatal(err)
	}
	deltas, err := spectral.NewDeltas(nil, spectral.DeltasConfig{Width: mel.Width(), Order: 2})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stream := context.Background(), spectral.Chain(resampler.NewStream(), mel.NewStream(), deltas.NewStream())
	var features []float32
	for chunk := range slices.Chunk(oneSecond(440, 0.5), 1000) {
		if features, err = stream.Push(ctx, features, chunk); err != nil {
			log.Fatal(err)
		}
	}
	if features, err = stream.Flush(ctx, features); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(features)/deltas.Width(), "frames of", deltas.Width())
	// Output: 101 frames of 39
}

func ExampleCQT() {
	cqt, err := spectral.NewCQT(nil, spectral.CQTConfig{Rate: 16000, Chroma: true})
	if err != nil {
		log.Fatal(err)
	}
	x := oneSecond(440, 0.5)
	chroma := make([]float32, cqt.OutputLen(len(x)))
	if err := cqt.Apply(chroma, x); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("C to B at %.1f s: %.0f\n", cqt.Time(16), chroma[16*12:][:12])
	// Output: C to B at 0.5 s: [0 0 0 0 0 0 0 0 0 1 0 0]
}
