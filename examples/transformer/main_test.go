package main

import (
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral/wavio"
)

func TestGPUAgreesWithCPU(t *testing.T) {
	audio, err := wavio.ReadFile("../../testdata/speech.wav")
	if err != nil {
		t.Fatal(err)
	}
	got, err := encode(devtest.SharedGPU(t), audio)
	if err != nil {
		t.Fatal(err)
	}
	want, err := encode(nil, audio)
	if err != nil {
		t.Fatal(err)
	}
	if e := devtest.RelErr(got, want); len(want) == 0 || e > 1e-5 {
		t.Errorf("%d values differ by %.2g, want at most 1e-5", len(want), e)
	}
}
