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

// The sweep that the GPU planner's cost model is fitted to. For each case in
// tune_cases_test.go it times the plans that the planner chooses among, and many
// cores for each kernel, and appends a line of JSON for each to sweep.json in a
// folder. A process compiles one kernel at a time, so start several on one empty
// folder; they share out the work and take turns on the GPU:
//
//	go test -c -tags tune -o tune ./kernels
//	seq 16 | xargs -P16 -I{} ./tune -test.run Tune -dir FOLDER

var (
	tuneDir   = goflag.String("dir", "", "the folder for the results")
	tuneOnly  = goflag.String("cases", "", "a regular expression for the cases to run")
	tuneCores = goflag.Int("cores", 12, "cores to try at first for each kernel; two more rounds try half as many")
	tuneLog2  = goflag.Int("log2", 27, "log2 of the float32s in a buffer")
	tuneFor   = goflag.Duration("for", time.Hour, "the time after which no more work is begun")
)

const tuneRepeats = 4

// A trial is one way to run a case.
type trial struct {
	Case   string
	Kernel int // the only one timed, or -1 for all
	Need   recipe.Need
	Core   recipe.Core // of that kernel
	Points int         // that it transforms
	Millis float64
	Copy   float64 // the milliseconds that the device takes to copy a gibibyte, in and out together
	Plan   string

	op          func(dst, src Buffer) Op
	plan        recipe.Plan // in place of the planner's, if set
	whole, part *Program
}

// tuned lowers an op as a trial says, once whole or else several times in part.
type tuned struct {
	Op
	trial *trial
	whole bool
	seen  func(recipe.Transform, recipe.Planner)
}

func (o tuned) onGPU(g *gpuPlan) error {
	planner, tr := g.ffts.planner, o.trial
	g.ffts = newFFTLibrary(planner)
	g.ffts.choose = func(t recipe.Transform) recipe.Plan {
		if o.seen != nil {
			o.seen(t, planner)
		}
		if tr.plan == nil {
			return planner.Plan(t)
		}
		return tr.plan
	}
	if err := o.Op.onGPU(g); err != nil || o.whole {
		return err
	}
	if tr.Kernel >= 0 {
		g.Passes = g.Passes[tr.Kernel:][:1]
		tr.Points = g.Passes[0].Groups * tr.Core.Lines * tr.Core.N
		if tr.Need.Loops { // each line takes many frames, which are about as many points as the source holds
			tr.Points = 1 << *tuneLog2 / 2
		}
	}
	g.Passes = slices.Repeat(g.Passes, tuneRepeats)
	return nil
}

type sweep struct {
	t        *testing.T
	dev      *Device
	dst, src Buffer
	copy     *Program
	want     map[string][]float32
	out      *os.File // locked while anything runs
	end      time.Time
}

func (s *sweep) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// claim reports whether this process is the first to ask for a piece of work, in time.
func (s *sweep) claim(index int) bool {
	return time.Now().Before(s.end) && os.Mkdir(filepath.Join(*tuneDir, fmt.Sprint(index)), 0o700) == nil
}

// millis returns the best time of one of a program's repeats.
func (s *sweep) millis(p *Program, turns int) float64 {
	best := math.Inf(1)
	for range turns {
		start := time.Now()
		s.must(p.Run(s.t.Context()))
		best = min(best, time.Since(start).Seconds()*1e3/tuneRepeats)
	}
	return best
}

// check compares a trial's result with that of the first of its case.
func (s *sweep) check(tr *trial) {
	got := make([]float32, 1<<15)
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
		s.t.Errorf("%s is off by %g:\n%s%+v", tr.Case, math.Sqrt(miss/norm), tr.Plan, tr.Core)
	}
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
	copying := s.millis(s.copy, 3) * (1 << 27) / float64(s.src.Len())
	for _, tr := range trials {
		s.check(tr)
		tr.Millis, tr.Copy = s.millis(tr.part, 3), copying
		s.must(json.NewEncoder(s.out).Encode(tr))
		tr.whole, tr.part = nil, nil
	}
	s.must(syscall.Flock(int(s.out.Fd()), syscall.LOCK_UN))
}

// candidates returns the cores that meet a need, the model's favourite first.
func candidates(planner recipe.Planner, need recipe.Need) []recipe.Candidate {
	var all []recipe.Candidate
	for c := range planner.Candidates(need) {
		c.Passes = slices.Clone(c.Passes)
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b recipe.Candidate) int { return cmp.Compare(a.Cost, b.Cost) })
	return all
}

// distance measures how unlike two cores are.
func distance(a, b recipe.Core) float64 {
	apart := func(x, y int) float64 { return math.Abs(math.Log2(float64(x) / float64(y))) }
	d := apart(a.Lines, b.Lines) + 2*apart(a.Lanes, b.Lanes) + apart(a.Passes[0].Width, b.Passes[0].Width) + 1.5*apart(a.Rounds, b.Rounds)
	if len(a.Passes) != len(b.Passes) {
		return d + 1.5
	}
	for i, p := range a.Passes {
		d += apart(p.Radix, b.Passes[i].Radix) / 3
	}
	return d
}

// kernel tries the model's favourite, then cores that it likes and that are unlike
// those before them, and then, twice, neighbours of the winner.
func (s *sweep) kernel(base trial, planner recipe.Planner) {
	var trials []*trial
	left := candidates(planner, base.Need)
	add := func(score func(recipe.Candidate) float64) {
		best, least := -1, math.Inf(1)
		for i, c := range left {
			if v := score(c); v < least {
				best, least = i, v
			}
		}
		if best >= 0 {
			tr := base
			tr.plan = slices.Clone(base.plan)
			tr.plan[tr.Kernel] = planner.Finish(tr.plan[tr.Kernel], left[best].Core)
			tr.Core = tr.plan[tr.Kernel].Core
			trials, left = append(trials, &tr), slices.Delete(left, best, best+1)
		}
	}
	for range *tuneCores {
		add(func(c recipe.Candidate) float64 {
			nearest := 2.0
			for _, tr := range trials {
				nearest = min(nearest, distance(c.Core, tr.Core))
			}
			return 10*math.Log(c.Cost) - nearest
		})
	}
	s.race(trials)
	for round := 0; round < 2 && len(left) > 0 && time.Now().Before(s.end); round++ {
		done, winner := len(trials), slices.MinFunc(trials, func(a, b *trial) int { return cmp.Compare(a.Millis, b.Millis) })
		for range *tuneCores / 2 {
			add(func(c recipe.Candidate) float64 {
				return distance(c.Core, winner.Core) + 5*math.Log(c.Cost) + rand.Float64()
			})
		}
		s.race(trials[done:])
	}
}

// outlines times the planner's plan, and the others that it chose among.
func (s *sweep) outlines(base trial, planner recipe.Planner, t recipe.Transform) {
	trials := []*trial{&base}
	all := slices.Collect(planner.Outlines(t))
	for _, plan := range all {
		if plan = planner.Complete(plan); len(all) > 1 && plan != nil && len(trials) <= *tuneCores {
			tr := base
			tr.plan = plan
			trials = append(trials, &tr)
		}
	}
	s.race(trials)
}

func TestTune(t *testing.T) {
	s := &sweep{t: t, want: map[string][]float32{}, end: time.Now().Add(*tuneFor)}
	var err error
	s.out, err = os.OpenFile(filepath.Join(*tuneDir, "sweep.json"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	s.must(err)
	defer func() { s.must(s.out.Close()) }()
	s.dev, err = Open(Config{Backend: GPU})
	s.must(err)
	size := 1 << *tuneLog2
	s.dst, err = s.dev.Alloc(size * 9 / 8)
	s.must(err)
	s.src, err = s.dev.Upload(slices.Repeat(tuneNoise(size/64), 64))
	s.must(err)
	s.copy, err = s.dev.Compile(slices.Repeat([]Op{Copy{s.dst.Slice(0, size), s.src}}, tuneRepeats)...)
	s.must(err)
	for index, c := range tuneCases(size) {
		if regexp.MustCompile(*tuneOnly).MatchString(c.Case) && s.claim(index) {
			s.run(c)
		}
	}
}

// run sweeps a case that is one transform, and only times any other.
func (s *sweep) run(c trial) {
	var transform recipe.Transform
	var planner recipe.Planner
	transforms := 0
	_, err := planGPU(s.dev, s.dev.gpu.Limits(), tuned{c.op(s.dst, s.src), &c, true, func(t recipe.Transform, p recipe.Planner) {
		transform, planner, transforms = t, p, transforms+1
	}})
	s.must(err)
	if c.Kernel = -1; transforms > 1 {
		s.race([]*trial{&c})
		return
	}
	s.outlines(c, planner, transform)
	c.plan = planner.Plan(transform)
	for i, k := range c.plan {
		if c.Kernel, c.Need = i, k.Need; k.N > 0 && *tuneCores > 0 && time.Now().Before(s.end) {
			s.kernel(c, planner)
		}
	}
}
