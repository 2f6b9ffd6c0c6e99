package audio_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/spectro/spectro/spectral/audio"
)

// The peak of a recording from 0.1 s on, whatever its format and length.
func Example() {
	r, err := audio.Open("../../testdata/formats/16.flac", audio.Config{FFmpeg: "ffmpeg"})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	info := r.Info()
	block := make([][]float32, info.Channels)
	for c := range block {
		block[c] = make([]float32, 4096)
	}

	var peak float32
	for err = r.SeekFrame(int64(0.1 * info.Rate)); err == nil; {
		var n int
		n, err = r.Read(block)
		for _, x := range block[0][:n] {
			peak = max(peak, x, -x)
		}
	}
	if !errors.Is(err, io.EOF) {
		fmt.Println(err)
	}
	fmt.Printf("%s at %g Hz, peak %.1f\n", info.Container, info.Rate, peak)
	// Output: FLAC at 8000 Hz, peak 0.7
}
