package kernels_test

import (
	"context"
	"embed"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestSelfCheckPasses(t *testing.T) {
	results, err := devtest.SharedGPU(t).SelfCheck(t.Context())
	if err != nil || len(results) == 0 {
		t.Errorf("%d results: %v", len(results), err)
	}
	for _, r := range results {
		t.Logf("%-28s %.1e", r.Name, r.RelErr)
	}
}

//go:embed *.go
var sources embed.FS

func TestSelfCheckCoversEveryOp(t *testing.T) {
	files, err := fs.Glob(sources, "*.go")
	must(t, err)
	declaration := regexp.MustCompile(`(?m)^func \(\w+ ([A-Z]\w*)\) onGPU\(`)
	checked, ops := append(kernels.SelfCheckedOps(), "Sequence"), 0
	for _, file := range slices.DeleteFunc(files, func(f string) bool { return strings.HasSuffix(f, "_test.go") }) {
		source, err := sources.ReadFile(file)
		must(t, err)
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			if ops++; !slices.Contains(checked, match[1]) {
				t.Errorf("%s has no case in self_check_cases.go", match[1])
			}
		}
	}
	if ops == 0 {
		t.Error("found no ops")
	}
}

func TestSelfCheckCatchesBadKernels(t *testing.T) {
	kernel := func(body string) func(kernels.Buffer) kernels.Op {
		return func(dst kernels.Buffer) kernels.Op {
			return kernels.RawKernel{Data: dst, Groups: 1, Source: `
				@compute @workgroup_size(1) fn main() { data_set(0u, 1.0); ` + body + ` }`}
		}
	}
	results, err := devtest.SharedGPU(t).SelfCheckOps(2,
		kernel("data_set(1u, 1.0);"), kernel("data_set(1u, 1.001);"), kernel(""), kernel("not WGSL"))
	wantError(t, err, nil, "differs from the CPU's by 0.00071")
	for i, want := range []float64{0, 7.07e-4, math.Inf(1), math.Inf(1)} {
		if r := results[i]; r.RelErr < 0.99*want || r.RelErr > 1.01*want || (r.Err == nil) != (want == 0) {
			t.Errorf("kernel %d: %+v; want an error of %v", i, r, want)
		}
	}
}

func TestSelfCheckStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		results, err := dev.SelfCheck(ctx)
		if wantError(t, err, context.Canceled, ""); len(results) > 0 {
			t.Errorf("got %+v", results)
		}
	})
}
