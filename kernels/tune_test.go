//go:build tune

package kernels

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/recipe"
)

// The sweep that the GPU planner's cost model is fitted to. It times many cores
// for each kernel of each case in tune_cases_test.go, and writes a line of JSON for each:
//
//	go test -tags tune -run Tune ./kernels -args -out sweep.json

var (
	tuneOut     = flag.String("out", os.DevNull, "the file for the results")
	tuneOnly    = flag.String("cases", "", "a regular expression for the cases to run")
	tuneCores   = flag.Int("cores", 24, "cores to try for each kernel")
	tuneDevices = flag.Int("devices", 12, "devices to open, so that kernels compile side by side")
	tuneLog2    = flag.Int("log2", 27, "log2 of the float32s in a buffer")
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

	op func(dst, src Buffer) Op
}

// tuned lowers an op as a trial says, and notes the candidates for each kernel.
type tuned struct {
	Op
	trial *trial
	whole bool
	seen  func(recipe.Need, []recipe.Candidate)
}

func (o tuned) onGPU(g *gpuPlan) error {
	g.planner = nil
	planner, kernel, from := g.fftPlanner(), -1, len(g.passes)
	planner.Longest, planner.WorkLen, planner.BlockSize = o.trial.Longest, o.trial.WorkLen, o.trial.BlockSize
	planner.Pick = func(need recipe.Need, favourite recipe.Core) recipe.Core {
		if o.seen != nil {
			o.seen(need, slices.SortedStableFunc(planner.Candidates(need), func(a, b recipe.Candidate) int { return cmp.Compare(a.Cost, b.Cost) }))
		}
		if kernel++; kernel == o.trial.Kernel {
			return o.trial.Core.Core
		}
		return favourite
	}
	g.planner = &planner
	err := o.Op.onGPU(g)
	if !o.whole && o.trial.Kernel >= 0 {
		g.passes = append(g.passes[:from], g.passes[from+o.trial.Kernel])
	}
	once := slices.Clone(g.passes[from:])
	for i := 1; i < tuneRepeats && !o.whole; i++ {
		g.passes = append(g.passes, once...)
	}
	return err
}

const tuneRepeats = 6

// A rig is a device with data on it.
type rig struct {
	dev      *Device
	dst, src Buffer
}

type sweep struct {
	t    *testing.T
	rigs chan rig
	gpu  sync.Mutex // held while anything runs
	want map[string][]float32
	out  *json.Encoder
}

func (s *sweep) must(err error) {
	if err != nil {
		panic(err)
	}
}

// time checks a trial against the first of its case, and times it.
func (s *sweep) time(tr *trial) {
	r := <-s.rigs
	defer func() { s.rigs <- r }()
	whole, err := r.dev.Compile(tuned{Op: tr.op(r.dst, r.src), trial: tr, whole: true})
	s.must(err)
	part, err := r.dev.Compile(tuned{Op: tr.op(r.dst, r.src), trial: tr})
	s.must(err)
	s.gpu.Lock()
	defer s.gpu.Unlock()
	got := make([]float32, 1<<14)
	s.must(r.dst.Slice(0, len(got)).Write(got))
	s.must(whole.Run(s.t.Context()))
	s.must(r.dst.Slice(0, len(got)).Read(got))
	if s.want[tr.Case] == nil {
		s.want[tr.Case] = got
	}
	var miss, norm float64
	for i, w := range s.want[tr.Case] {
		miss, norm = miss+float64((got[i]-w)*(got[i]-w)), norm+float64(w*w)
	}
	if tr.Plan = whole.String(); !(miss < 1e-11*norm) {
		s.t.Errorf("%s is off by %g:\n%s", tr.Case, math.Sqrt(miss/norm), tr.Plan)
	}
	tr.Millis = math.Inf(1)
	for range 3 {
		start := time.Now()
		s.must(part.Run(s.t.Context()))
		tr.Millis = min(tr.Millis, time.Since(start).Seconds()*1e3/tuneRepeats)
	}
	s.must(s.out.Encode(tr))
}

// race times trials and sorts them, fastest first.
func (s *sweep) race(trials []*trial) {
	var wg sync.WaitGroup
	for _, tr := range trials {
		wg.Go(func() { s.time(tr) })
	}
	wg.Wait()
	slices.SortFunc(trials, func(a, b *trial) int { return cmp.Compare(a.Millis, b.Millis) })
}

// kernel tries the model's favourite, a sample weighted towards those it likes,
// and then variations on the winners.
func (s *sweep) kernel(base trial, all []recipe.Candidate) {
	var trials []*trial
	add := func(c recipe.Candidate) {
		tr := base
		tr.Core = &c
		trials = append(trials, &tr)
	}
	rng, picked := rand.New(rand.NewPCG(1, uint64(len(all)))), map[int]bool{}
	for i := range min(*tuneCores, len(all)) {
		rank := i * int(math.Pow(float64(min(len(all), 600))/float64(*tuneCores), rng.Float64()))
		for picked[rank%len(all)] {
			rank++
		}
		picked[rank%len(all)] = true
		add(all[rank%len(all)])
	}
	favourite := trials[0]
	s.race(trials)
	best := *trials[0].Core
	done := len(trials)
	for _, turns := range []int{1, 2, 8} {
		for _, derived := range []bool{false, true} {
			if c := best; turns != c.Turns || derived != c.Derived {
				c.Turns, c.Derived = turns, derived
				add(c)
			}
		}
	}
	s.race(trials[done:])
	w := slices.MinFunc(trials, func(a, b *trial) int { return cmp.Compare(a.Millis, b.Millis) })
	fmt.Printf("%s/%d: model %.3f, best %.3f: %v\n", base.Case, base.Kernel, favourite.Millis, w.Millis, w.Core.Core)
}

func TestTune(t *testing.T) {
	out, err := os.Create(*tuneOut)
	s := &sweep{t: t, rigs: make(chan rig, *tuneDevices), want: map[string][]float32{}, out: json.NewEncoder(out)}
	s.must(err)
	defer func() { s.must(out.Close()) }()
	noise := make([]float32, 1<<*tuneLog2)
	for i := range noise {
		noise[i] = rand.Float32() - 0.5
	}
	var wg sync.WaitGroup
	for range *tuneDevices {
		var r rig
		r.dev, err = Open(Config{Backend: GPU})
		s.must(err)
		wg.Go(func() {
			var errs [2]error
			r.dst, errs[0] = r.dev.Alloc(len(noise) * 33 / 32)
			r.src, errs[1] = r.dev.Upload(noise)
			s.must(cmp.Or(errs[:]...))
			s.rigs <- r
		})
	}
	wg.Wait()
	for _, c := range tuneCases(len(noise)) {
		if !regexp.MustCompile(*tuneOnly).MatchString(c.Case) {
			continue
		}
		c.Kernel = -1
		s.time(&c)
		fmt.Printf("%s: %.3f\n", c.Case, c.Millis)
		if c.WorkLen == len(noise) {
			wg.Go(func() { s.kernels(c) })
		}
	}
	wg.Wait()
}

// kernels sweeps each kernel of a case.
func (s *sweep) kernels(c trial) {
	var needs []recipe.Need
	var candidates [][]recipe.Candidate
	r := <-s.rigs
	_, err := r.dev.Compile(tuned{c.op(r.dst, r.src), &c, true, func(need recipe.Need, all []recipe.Candidate) {
		needs, candidates = append(needs, need), append(candidates, all)
	}})
	s.rigs <- r
	s.must(err)
	for i := range needs {
		c.Kernel, c.Need = i, needs[i]
		s.kernel(c, candidates[i])
	}
}
