package main

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral/npy"
)

func TestAFailureKeepsTheOldOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.csv", []byte("old"), 0o666))
	broken := errors.New("broken")
	err := newApp(nil, nil, nil).Outputs.Write(output.Target{Path: "a.csv", Format: "csv"}, func(out *output.Output) error {
		_, err := out.Write(make([]byte, 1<<20))
		return errors.Join(err, broken)
	})
	if !errors.Is(err, broken) || contents(t, "a.csv") != "old" {
		t.Errorf("got %v, and %d bytes", err, len(contents(t, "a.csv")))
	}
	holdsOnly(t, ".", "a.csv")
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in/a.wav", 8000, tone(800, 8000, 440, 0.5))
	saveWAV(t, "ir.wav", 8000, []float32{1})
	must(t, os.Link("in/a.wav", "link.wav"))
	before := contents(t, "in/a.wav") + contents(t, "ir.wav")
	for _, line := range []string{
		"resample --rate 4k in/a.wav -o in/a.wav",
		"resample --rate 4k in/a.wav -o ./in/../in/a.wav",
		"resample --rate 4k in/a.wav -o link.wav",
		"resample --rate 4k in --out-dir in",
		"resample --rate 4k in/a.wav --out-dir in/new/.. --force",
		"resample --rate 4k ir.wav --out-dir no/such/../..",
		"convolve in/a.wav ir.wav -o ir.wav",
		"transfer in/a.wav ir.wav --format csv -o ir.wav",
	} {
		spectro(t, strings.Fields(line)...).says(t, exitUsage, "never overwritten")
	}
	if contents(t, "in/a.wav")+contents(t, "ir.wav") != before {
		t.Error("an input changed")
	}
}

func TestStandardOutputMatchesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8000, tone(40000, 8000, 440, 0.5))
	for _, format := range []string{"npy", "csv", "png"} {
		spectro(t, "a.wav", "--format", format).succeeds(t)
		if spectro(t, "a.wav", "--format", format, "-o", "-").succeeds(t) != contents(t, "a."+format) {
			t.Errorf("%s differs", format)
		}
	}
}

func TestTables(t *testing.T) {
	in := wavBytes(t, 4, []float32{0.1, -1e-10}, []float32{1, 2})
	table := func(format string) string {
		return spectroPiped(t, in, "resample", "--rate", "4", "-", "-o", "-", "--format", format).succeeds(t)
	}
	if got, want := table("csv"), "time,channel_1,channel_2\n0,0.1,1\n0.25,-1e-10,2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	// This is what numpy.save writes, but for the spaces that mark it.
	const dict = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2),   }"
	want := "\x93NUMPY\x01\x00v\x00" + dict + strings.Repeat(" ", 117-len(dict)) + "\n\xcd\xcc\xcc=\x00\x00\x80?\xff\xe6\xdb\xae\x00\x00\x00@"
	if got := table("npy"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyItsOwnResultsAreReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "song.wav")
	var art bytes.Buffer
	must(t, png.Encode(&art, image.NewGray(image.Rect(0, 0, 4, 4))))
	must(t, npy.WriteFile("song.npy", &npy.Array{Shape: []int{1}, Data: []float32{1}}))
	for format, theirs := range map[string]string{
		"png": art.String(), "svg": "<svg/>", "pdf": "%PDF-1.4\n", "npy": contents(t, "song.npy"), "csv": "time,amplitude\n0,440\n",
	} {
		name, line := "song."+format, "song.wav --width 300 --height 200 --format "+format
		if format == "npy" || format == "csv" {
			line = "song.wav --nfft 64 --format " + format
		}
		run := func(more string) outcome { return spectro(t, strings.Fields(line+more)...) }
		for _, typed := range []string{" --force", " -o " + name} {
			must(t, os.WriteFile(name, []byte(theirs), 0o666))
			run("").says(t, exitFailed, name, "--force")
			run(" --out-dir new/..").says(t, exitFailed, name, "--force")
			if contents(t, name) != theirs {
				t.Fatalf("%s was replaced", name)
			}
			run(typed).succeeds(t)
			run(" --nfft 128").succeeds(t)
		}
	}
	spectro(t, "psd", "song.wav").succeeds(t)
	spectro(t, "song.wav").succeeds(t)
}

func TestAnOverflowIsNotWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8000, tone(4000, 8000, 440, 1e25))
	checkRefusals(t, exitFailed, map[string]string{
		"a.wav --scale power -o a.npy":  "float32",
		"convolve a.wav a.wav -o b.wav": "float32",
	})
}

func TestNeitherFileOfASigMFPairIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("q.sigmf-meta", []byte(`{"global":{"core:datatype":"ci8","core:sample_rate":8000}}`), 0o666))
	must(t, os.WriteFile("q.sigmf-data", make([]byte, 4000), 0o666))
	for in, out := range map[string]string{"q.sigmf-meta": "q.sigmf-data", "q.sigmf-data": "q.sigmf-meta"} {
		spectro(t, in, "--format", "npy", "-o", out).says(t, exitUsage, "never overwritten")
	}
}
