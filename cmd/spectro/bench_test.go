package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestBenchTable(t *testing.T) {
	out := spectro(t, "bench", "--device", "cpu", "^fft/400$", "^copy$").succeeds(t)
	want := regexp.MustCompile(`^CPU .*\ncase +ms +GB/s +GFLOP/s +error\ncopy( +[\d.]+){2}\nfft/400( +[\d.]+){3} +\d\.\de-0[78]\n$`)
	if !want.MatchString(out) {
		t.Errorf("the table is\n%s", out)
	}
}

func TestBenchJSON(t *testing.T) {
	var r struct {
		Name      string
		Params    struct{ N, Rows int }
		Bytes     int
		MS, Error float64
	}
	must(t, json.Unmarshal([]byte(spectro(t, "bench", "--json", "--device", "cpu", "^fft/1024$").succeeds(t)), &r))
	if r.Name != "fft/1024" || r.Params.N != 1024 || r.Bytes != 16*1024*r.Params.Rows || r.MS <= 0 || r.Error <= 0 || r.Error > 2e-7 {
		t.Errorf("the result is %+v", r)
	}
}

func TestBenchPatterns(t *testing.T) {
	if out := spectro(t, "bench", "--list", "radix2").succeeds(t); out != "radix2/256\nradix2/1024\n" {
		t.Errorf("--list radix2 gave %q", out)
	}
	if out := spectro(t, "bench", "--list").succeeds(t); !strings.Contains(out, "\nfft/10007\n") {
		t.Errorf("--list gave %q", out)
	}
	spectro(t, "bench", "nothing").says(t, exitUsage, `no case matches "nothing"`)
	spectro(t, "bench", "fft/(").says(t, exitUsage, "missing closing )")
}
