package wavio_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/spectro/spectro/spectral/wavio"
)

func ExampleReadFile() {
	a, err := wavio.ReadFile("../../testdata/formats/16.flac")
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range a.Warnings {
		log.Print(w)
	}
	fmt.Println(a.Rate, "Hz,", len(a.Channels), "channels,", len(a.Mono()), "frames")
	// Output: 8000 Hz, 2 channels, 1201 frames
}

func ExampleWriteFile() {
	tone := make([]float32, 48000)
	for i := range tone {
		tone[i] = float32(0.5 * math.Sin(2*math.Pi*440*float64(i)/48000))
	}
	name := filepath.Join(os.TempDir(), "wavio-example.wav")
	clipped, err := wavio.WriteFile(name, &wavio.Audio{Rate: 48000, Channels: [][]float32{tone}}, wavio.PCM16)
	fmt.Println(clipped, "clipped, error", err)
	_ = os.Remove(name)
	// Output: 0 clipped, error <nil>
}

// This copies a recording of any length at half its level, in constant memory.
func Example_streaming() {
	halve := func(out io.Writer, in io.Reader) error {
		r, err := wavio.NewReader(in)
		if err != nil {
			return err
		}
		info := r.Info()
		w, err := wavio.NewWriter(out, wavio.WriterConfig{Rate: info.Rate, Channels: info.Channels})
		if err != nil {
			return err
		}
		block := make([][]float32, info.Channels)
		for c := range block {
			block[c] = make([]float32, 4096)
		}
		for {
			n, err := r.Read(block)
			if errors.Is(err, io.EOF) {
				fmt.Println("copied", r.Info().Frames, "frames with", len(r.Warnings()), "warnings")
				return w.Close()
			} else if err != nil {
				return err
			}
			for c := range block {
				block[c] = block[c][:n] // only the last block is short
				for i := range n {
					block[c][i] /= 2
				}
			}
			if err := w.Write(block); err != nil {
				return err
			}
		}
	}

	f, err := os.Open("../../testdata/formats/source.wav")
	if err == nil {
		err = errors.Join(halve(io.Discard, f), f.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output: copied 1201 frames with 0 warnings
}
