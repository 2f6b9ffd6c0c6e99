package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spectro/spectro/tools/internal/product"
)

// A setting declares what a fragment of the manual takes for granted, and names what it leaves unused.
type setting struct{ before, unused string }

// settings holds those of each page's fragments, in their order.
var settings = map[string][]setting{
	"docs/convolution.md": {{"taps := x[:31]", ""}},
	"docs/features.md":    {{"clips := [][]float32{x, x[:4000]}; mel, _ := spectral.NewMel(dev, spectral.MelConfig{Rate: 16000})", ""}},
	"docs/filters.md":     {{"y := make([]float32, len(x))", ""}},
	"docs/gonum.md":       {{"seq := make([]float64, 100)", "coeff, bins"}, {"n, seqs := 10, make([]complex128, 100)", "coeffs"}},
	"docs/pipelines.md": {
		{"", ""},
		{"spectrum := make([]float32, 400)", ""},
		{`const n = 8000; plan, err := fft.NewReal(dev, n); measured, reference := kernels.Wrap(x), kernels.Wrap(x)
		x, y, r, lags := kernels.Temp(n+2), kernels.Temp(n+2), kernels.Temp(n), kernels.Wrap(make([]float32, 1))`, ""},
	},
	"docs/tensor.md": {{`const width, qHeads, kvHeads, headDim, pos, capacity = 16, 2, 1, 8, 3, 4
		zeros := func(n int) kernels.Buffer { return kernels.Wrap(make([]float32, n)) }
		x, q, keys, values, wq, wk, wv := zeros(16), zeros(16), zeros(32), zeros(32), zeros(256), zeros(128), zeros(128)`, ""}},
}

const fragmentsProgram = `package main

import (
	"context"
	"log"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/iir"
	"gonum.org/v1/gonum/dsp/fourier"
)

var (
	ctx = context.Background()
	dev *kernels.Device
	x   = make([]float32, 8000)
)

func main() {
%s}
`

// TestGoOfTheManual builds each whole program in a module of its own, as a reader
// would, and all fragments into one more, and runs them beside the test data.
func TestGoOfTheManual(t *testing.T) {
	programs := map[string]string{}
	var fragments strings.Builder
	for name, text := range pages(t) {
		left := settings[name]
		for i, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			switch code := block[1]; {
			case strings.HasPrefix(code, "package main"):
				programs[fmt.Sprint(filepath.Base(name), i)] = code
			case len(left) == 0:
				t.Errorf("%s: block %d has no setting in this test", name, i+1)
			default:
				fmt.Fprintf(&fragments, "{\n%s\n%s", left[0].before, strings.ReplaceAll(code, "…\n", ""))
				for unused := range strings.FieldsFuncSeq(left[0].unused, func(r rune) bool { return r == ',' }) {
					fmt.Fprintf(&fragments, "_ = %s\n", unused)
				}
				fmt.Fprintf(&fragments, "if err != nil { log.Fatal(%q, err) }\n}\n", name+": ")
				left = left[1:]
			}
		}
	}
	programs["fragments"] = fmt.Sprintf(fragmentsProgram, &fragments)

	root, err := filepath.Abs(product.Root)
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(root, "testdata"))))
	goTool := func(args ...string) {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("go %v: %v\n%s", args, err, out)
		}
	}
	goTool("mod", "init", "example")
	goTool("work", "init", ".", root)
	for name, source := range programs {
		must(t, os.WriteFile(filepath.Join(dir, name+".go"), []byte(source), 0o644))
		goTool("run", name+".go")
	}
}
