package bench

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestOneCaseDoesNotStopTheOthers(t *testing.T) {
	const limit = 1 << 20
	copying := func(n int, relErr float64) Case {
		return Case{Setup: func(e *Env) (Work, error) {
			return Work{Op: kernels.Copy{Dst: e.Alloc(n), Src: e.Random(n)}, Bytes: 8 * n,
				Error: func() (float64, error) { return relErr, nil }}, nil
		}}
	}
	// The last case has room only if those before it were freed.
	cases := []Case{copying(limit/6, 0), copying(limit/10, math.NaN()), copying(limit/10, 0.5), copying(limit/10, 1e-7)}
	var got []Result
	err := Run(t.Context(), devtest.Open(t, kernels.Config{Backend: kernels.CPU, ArenaLimit: limit}), cases,
		func(r Result) error { got = append(got, r); return nil })
	if err == nil || !strings.Contains(err.Error(), "2 of 4 cases failed") || len(got) != 4 {
		t.Fatalf("got %d results and the error %v", len(got), err)
	}
	for i, r := range got {
		if (r.Skipped != "") != (i == 0) || (r.Failure != "") != (i == 1 || i == 2) || (r.Millis > 0) != (i == 3) {
			t.Errorf("case %d gave %+v", i, r)
		}
	}
}

func TestOnlyALargeGPUGetsFullSizes(t *testing.T) {
	for want, info := range map[int]kernels.Info{
		1:   {Backend: kernels.GPU, BufferLimit: 1<<31 - 256},
		16:  {Backend: kernels.GPU, BufferLimit: 1 << 27},
		64:  {Backend: kernels.CPU, BufferLimit: 1 << 30},
		512: {Backend: kernels.GPU, BufferLimit: 1 << 27, Software: true},
	} {
		if _, shrink := describe(info); shrink != want {
			t.Errorf("%+v: sizes are divided by %d; want %d", info, shrink, want)
		}
	}
}

// The peers' scripts pick cases by name, from a list of a name a line.
func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range Match(regexp.MustCompile("")) {
		if seen[c.Name] {
			t.Errorf("two cases are named %s", c.Name)
		}
		seen[c.Name] = true
	}
}
