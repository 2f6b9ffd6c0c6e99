//go:build tune && unix

package kernels

import (
	"cmp"
	"encoding/json"
	goflag "flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/recipe"
)

// The sweep that the GPU planner's cost model is fitted to. It times many cores
// for each kernel of each case in tune_cases_test.go, and appends a line of JSON
// for each to sweep.json in a folder. A process compiles one kernel at a time, so
// start several on one empty folder; they share out the work and take turns on the GPU:
//
//	go test -c -tags tune -o tune ./kernels
//	seq 16 | xargs -P16 -I{} ./tune -test.run Tune -dir FOLDER

var (
	tuneDir   = goflag.String("dir", "", "the folder for the results")
	tuneOnly  = goflag.String("cases", "", "a regular expression for the cases to run")
	tuneCores = goflag.Int("cores", 16, "cores to try in each round")
	tuneLog2  = goflag.Int("log2", 27, "log2 of the float32s in a buffer")
)

// A trial is one way to run a case.
type trial struct {
	Case                        string
	Kernel                      int // the only one timed, or -1 for all
	Need                        recipe.Need
	Core                        *recipe.Candidate // of that kernel
	Longest, WorkLen, BlockSize int
	Millis                      float64
	Plan                        string

	op          func(dst, src Buffer) Op
	whole, part *Program
}

// tuned lowers an op as a trial says, and notes the candidates for each kernel.
type tuned struct {
	Op
	trial *trial
	whole bool
	seen  func(recipe.Need, recipe.Planner)
}

func (o tuned) onGPU(g *gpuPlan) error {
	planner, kernel, from := fftLibraryFor(g.Limits).planner, -1, len(g.Passes)
	planner.Longest, planner.BlockSize, g.pieceLen = o.trial.Longest, o.trial.BlockSize, cmp.Or(o.trial.WorkLen, g.pieceLen)
	planner.Pick = func(need recipe.Need, favourite recipe.Core) recipe.Core {
		if o.seen != nil {
			o.seen(need, planner)
		}
		if kernel++; kernel == o.trial.Kernel {
			return o.trial.Core.Core
		}
		return favourite
	}
	g.ffts = newFFTLibrary(planner)
	err := o.Op.onGPU(g)
	if !o.whole && o.trial.Kernel >= 0 {
		g.Passes = append(g.Passes[:from], g.Passes[from+o.trial.Kernel])
	}
	once := slices.Clone(g.Passes[from:])
	for i := 1; i < tuneRepeats && !o.whole; i++ {
		g.Passes = append(g.Passes, once...)
	}
	return err
}

const tuneRepeats = 6

type sweep struct {
	t        *testing.T
	dev      *Device
	dst, src Buffer
	want     map[string][]float32
	out      *os.File // locked while anything runs
}

func (s *sweep) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// claim reports whether this process is the first to ask for a piece of work.
func (s *sweep) claim(index, kernel int) bool {
	return os.Mkdir(filepath.Join(*tuneDir, fmt.Sprint(index, "-", kernel)), 0o700) == nil
}

// time checks a trial against the first of its case, and times it.
func (s *sweep) time(tr *trial) {
	got := make([]float32, 1<<14)
	s.must(s.dst.Slice(0, len(got)).Write(got))
	s.must(tr.whole.Run(s.t.Context()))
	s.must(s.dst.Slice(0, len(got)).Read(got))
	if s.want[tr.Case] == nil {
		s.want[tr.Case] = got
	}
	var miss, norm float64
	for i, w := range s.want[tr.Case] {
		miss, norm = miss+float64((got[i]-w)*(got[i]-w)), norm+float64(w*w)
	}
	if tr.Plan = tr.whole.String(); !(miss < 1e-11*norm) {
		s.t.Errorf("%s is off by %g:\n%s", tr.Case, math.Sqrt(miss/norm), tr.Plan)
	}
	tr.Millis = math.Inf(1)
	for range 3 {
		start := time.Now()
		s.must(tr.part.Run(s.t.Context()))
		tr.Millis = min(tr.Millis, time.Since(start).Seconds()*1e3/tuneRepeats)
	}
	s.must(json.NewEncoder(s.out).Encode(tr))
}

// race compiles trials and then times them back to back, since an idle GPU lowers its clock.
func (s *sweep) race(trials []*trial) {
	for _, tr := range trials {
		var errs [2]error
		tr.whole, errs[0] = s.dev.Compile(tuned{Op: tr.op(s.dst, s.src), trial: tr, whole: true})
		tr.part, errs[1] = s.dev.Compile(tuned{Op: tr.op(s.dst, s.src), trial: tr})
		s.must(cmp.Or(errs[:]...))
	}
	s.must(syscall.Flock(int(s.out.Fd()), syscall.LOCK_EX))
	for _, tr := range trials {
		s.time(tr)
	}
	s.must(syscall.Flock(int(s.out.Fd()), syscall.LOCK_UN))
}

// distance measures how unlike two cores are.
func distance(a, b recipe.Core) float64 {
	apart := func(x, y int) float64 { return math.Abs(math.Log2(float64(x) / float64(y))) }
	d := apart(a.Lines, b.Lines) + apart(a.Lanes, b.Lanes) + apart(a.Passes[0].Width, b.Passes[0].Width)
	if a.Rounds != b.Rounds {
		d++
	}
	if len(a.Passes) != len(b.Passes) {
		return d + 1.5
	}
	for i, p := range a.Passes {
		d += apart(p.Radix, b.Passes[i].Radix) / 3
	}
	return d
}

// kernel tries the model's favourite and a sample weighted towards those it
// likes, and then, twice, neighbours of the winner.
func (s *sweep) kernel(base trial, left []recipe.Candidate) {
	var trials []*trial
	rng := rand.New(rand.NewPCG(1, uint64(len(left))))
	best := func() *trial {
		return slices.MinFunc(trials, func(a, b *trial) int { return cmp.Compare(a.Millis, b.Millis) })
	}
	add := func(c recipe.Candidate) {
		tr := base
		tr.Core = &c
		trials = append(trials, &tr)
	}
	slices.SortStableFunc(left, func(a, b recipe.Candidate) int { return cmp.Compare(a.Cost, b.Cost) })
	for _, spread := range []float64{24, 4, 2} {
		done := len(trials)
		for i := 0; i < *tuneCores && len(left) > 0; i++ {
			rank := int(float64(i)*(math.Pow(spread, rng.Float64())-1)) % len(left)
			add(left[rank])
			left = slices.Delete(left, rank, rank+1)
		}
		s.race(trials[done:])
		winner := best().Core.Core
		slices.SortStableFunc(left, func(a, b recipe.Candidate) int {
			return cmp.Compare(distance(a.Core, winner)+8*math.Log(a.Cost), distance(b.Core, winner)+8*math.Log(b.Cost))
		})
	}
	fmt.Printf("%s/%d: model %.3f, best %.3f: %v\n", base.Case, base.Kernel, trials[0].Millis, best().Millis, best().Core.Core)
}

func TestTune(t *testing.T) {
	s := &sweep{t: t, want: map[string][]float32{}}
	var err error
	s.out, err = os.OpenFile(filepath.Join(*tuneDir, "sweep.json"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	s.must(err)
	defer func() { s.must(s.out.Close()) }()
	s.dev, err = Open(Config{Backend: GPU})
	s.must(err)
	size := 1 << *tuneLog2
	s.dst, err = s.dev.Alloc(size * 33 / 32)
	s.must(err)
	s.src, err = s.dev.Upload(slices.Repeat(tuneNoise(size/64), 64))
	s.must(err)
	for index, c := range tuneCases(size) {
		if !regexp.MustCompile(*tuneOnly).MatchString(c.Case) {
			continue
		}
		if c.Kernel = -1; s.claim(index, -1) {
			s.race([]*trial{&c})
			fmt.Printf("%s: %.3f\n", c.Case, c.Millis)
		}
		if c.WorkLen == size {
			s.kernels(index, c)
		}
	}
}

// kernels sweeps each kernel of a case.
func (s *sweep) kernels(index int, c trial) {
	var needs []recipe.Need
	var planner recipe.Planner
	_, err := planGPU(s.dev, s.dev.gpu.Limits(), tuned{c.op(s.dst, s.src), &c, true, func(need recipe.Need, p recipe.Planner) {
		needs, planner = append(needs, need), p
	}})
	s.must(err)
	for i, need := range needs {
		if c.Kernel, c.Need = i, need; s.claim(index, i) {
			s.kernel(c, slices.Collect(planner.Candidates(need)))
		}
	}
}
