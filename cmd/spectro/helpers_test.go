package main

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/wavio"
)

// An outcome is what a run of the command left on its streams.
type outcome struct {
	status         int
	stdout, stderr string
}

// spectroPiped runs the command in this process, with stdin arriving as from a pipe.
func spectroPiped(t *testing.T, stdin []byte, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := newApp(bytes.NewBuffer(stdin), &stdout, &stderr).run(t.Context(), args)
	return outcome{status, stdout.String(), stderr.String()}
}

// spectro runs the command in this process.
func spectro(t *testing.T, args ...string) outcome {
	t.Helper()
	return spectroPiped(t, nil, args...)
}

// succeeds requires status 0 and no message, and returns the standard output.
func (o outcome) succeeds(t *testing.T) string {
	t.Helper()
	if o.status != exitDone || o.stderr != "" {
		t.Fatalf("status %d and messages %q, want 0 and none", o.status, o.stderr)
	}
	return o.stdout
}

// says requires a status, and messages that hold each of the phrases.
func (o outcome) says(t *testing.T, status int, phrases ...string) {
	t.Helper()
	if o.status != status {
		t.Errorf("status %d, want %d; messages: %q", o.status, status, o.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.stderr, phrase) {
			t.Errorf("messages %q lack %q", o.stderr, phrase)
		}
	}
}

// tone returns n samples of a sine.
func tone(n, rate int, hz, amplitude float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(amplitude * math.Sin(2*math.Pi*hz*float64(i)/float64(rate)))
	}
	return x
}

// wavBytes returns a float32 WAV file, with the header of one written to a pipe.
func wavBytes(t *testing.T, rate int, channels ...[]float32) []byte {
	t.Helper()
	var b bytes.Buffer
	w, err := wavio.NewWriter(&b, wavio.WriterConfig{Rate: rate, Channels: len(channels)})
	must(t, err)
	must(t, w.Write(channels))
	must(t, w.Close())
	return b.Bytes()
}

// saveWAV writes a float32 WAV file, and the folders above it.
func saveWAV(t *testing.T, path string, rate int, channels ...[]float32) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	f, err := os.Create(path)
	must(t, err)
	w, err := wavio.NewWriter(f, wavio.WriterConfig{Rate: rate, Channels: len(channels)})
	must(t, err)
	must(t, w.Write(channels))
	must(t, w.Close())
	must(t, f.Close())
}

// loadNPY returns a NumPy file's shape and float32s. Complex values come as pairs.
func loadNPY(t *testing.T, path string) (shape []int, values []float32) {
	t.Helper()
	b, err := os.ReadFile(path)
	must(t, err)
	end := 10 + int(binary.LittleEndian.Uint16(b[8:]))
	_, dims, _ := strings.Cut(string(b[:end]), "'shape'")
	for _, word := range regexp.MustCompile(`\d+`).FindAllString(dims, -1) {
		n, err := strconv.Atoi(word)
		must(t, err)
		shape = append(shape, n)
	}
	values = make([]float32, (len(b)-end)/4)
	_, err = binary.Decode(b[end:], binary.LittleEndian, values)
	must(t, err)
	return shape, values
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filesBelow returns the paths of all files below a folder, hidden ones too, in lexical order.
func filesBelow(t *testing.T, folder string) (paths []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// holdsOnly requires a folder to hold the given files, in lexical order, and no others.
func holdsOnly(t *testing.T, folder string, want ...string) {
	t.Helper()
	if got := filesBelow(t, folder); !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", folder, got, want)
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	b, err := os.ReadFile(path)
	must(t, err)
	return string(b)
}
