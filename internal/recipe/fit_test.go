//go:build tune

package recipe

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
)

// TestFit fits the cost model to the sweeps that kernels/tune_test.go wrote, and prints its weights:
//
//	go test -tags tune ./internal/recipe -run Fit -v -args h100.json h200.json
func TestFit(t *testing.T) {
	groups := readSweeps(t, flag.Args())
	best, rng := fitted, rand.New(rand.NewPCG(1, 1))
	score := judge(&best, groups)
	t.Log("before:", score)
	// The loss has steps, so the search is by trial: scale a few weights, and keep what is better.
	const trials = 3000
	for i := range trials {
		m := best
		for weights := reflect.ValueOf(&m).Elem(); m == best || rng.IntN(3) > 0; {
			w := weights.Field(rng.IntN(weights.NumField()))
			w.SetFloat(w.Float() * math.Exp(rng.NormFloat64()*rng.Float64()*(0.4-0.3*float64(i)/trials)))
		}
		if s := judge(&m, groups); s.loss < score.loss {
			best, score = m, s
		}
	}
	t.Log("after:", score)
	for weights, i := reflect.ValueOf(best), 0; i < weights.NumField(); i++ {
		fmt.Printf("%s: %.3g, ", weights.Type().Field(i).Name, weights.Field(i).Float())
	}
	fmt.Println()
}

// A timing is a line of a sweep.
type timing struct {
	Case           string
	Kernel, Points int
	Need           Need
	Core           Core
	Millis, Copy   float64

	work work
}

// submitMillis is what a submit and its wait add to each repeat in a sweep.
const submitMillis = 0.01

// readSweeps returns the timings of each kernel, quickest first, for 2^26 points.
func readSweeps(t *testing.T, names []string) (groups [][]timing) {
	for _, name := range names {
		f, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		index := map[string]int{}
		for lines := json.NewDecoder(f); lines.More(); {
			var r timing
			if err := lines.Decode(&r); err != nil {
				t.Fatal(err)
			}
			if r.Kernel < 0 {
				continue
			}
			key := fmt.Sprint(r.Case, "/", r.Kernel, r.Need)
			if _, ok := index[key]; !ok {
				index[key], groups = len(groups), append(groups, nil)
			}
			r.Millis, r.Copy = (r.Millis-submitMillis)*(1<<26)/float64(r.Points), r.Copy-submitMillis
			r.Core.orient()
			r.work = r.Core.work(&r.Need)
			groups[index[key]] = append(groups[index[key]], r)
		}
		if err := f.Close(); err != nil {
			t.Fatal(err)
		}
	}
	for _, g := range groups {
		slices.SortFunc(g, func(a, b timing) int { return cmp.Compare(a.Millis, b.Millis) })
	}
	return groups
}

type judgement struct{ loss, regret, worst float64 }

func (j judgement) String() string {
	return fmt.Sprintf("loss %.4f; the favourite takes %.3f times the best, and at worst %.2f", j.loss, j.regret, j.worst)
}

// judge scores a model by the time that its choices lose, and by its errors, those
// between one kernel's cores most of all.
func judge(m *model, groups [][]timing) (j judgement) {
	const temperature = 0.025 // costs nearer than this are a toss-up
	var errors []float64
	for _, g := range groups {
		errors = errors[:0]
		var bias, total, chance, lost, regret float64
		least := math.Inf(1)
		for i := range g {
			r := &g[i]
			cost, slower := m.estimate(&r.Core, &r.Need, &r.work, g[0].Copy).cost, r.Millis/g[0].Millis
			errors = append(errors, math.Log(cost/r.Millis))
			bias, total = bias+errors[i]/slower, total+1/slower
			if cost < least {
				least, regret = cost, slower
			}
		}
		for i, e := range errors {
			slower := g[i].Millis / g[0].Millis
			odds := math.Exp((math.Log(least/g[i].Millis) - e) / temperature)
			chance, lost = chance+odds, lost+odds*math.Log(slower)
			j.loss += math.Abs(e-0.3*bias/total) / slower / total / float64(len(groups))
		}
		j.loss += lost / chance / float64(len(groups))
		j.regret, j.worst = j.regret+regret/float64(len(groups)), max(j.worst, regret)
	}
	return j
}
