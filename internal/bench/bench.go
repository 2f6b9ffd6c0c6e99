// Package bench holds the benchmark cases and times them. Each group of cases
// has a file here, and its peers in peers/GROUP_peers.py.
package bench

import (
	"context"
	"regexp"

	"github.com/spectro/spectro/kernels"
)

// A Case is one named piece of work.
type Case struct {
	Name string
	// Setup prepares the work, outside the timing.
	Setup func(e *Env) (Work, error)
	// Full keeps the case at its stated size on every device.
	Full bool

	group string
}

// Params are the sizes that a peer needs in order to do the same work.
type Params map[string]int

// Work is what a case times: Op on resident data, or else Run.
type Work struct {
	Op     kernels.Op
	Run    func(ctx context.Context) error
	Once   bool // only the first Run is timed
	Bytes  int  // the least that one run must read and write
	Flops  int  // optional
	Params Params
	// Error, if set, gives the relative L2 error of what the runs left behind.
	Error func() (float64, error)
}

// A Result is the measurement of one case, and a line of JSON output.
type Result struct {
	Name    string  `json:"name"`
	Group   string  `json:"group"`
	Device  string  `json:"device"`
	Params  Params  `json:"params,omitempty"`
	Bytes   int     `json:"bytes"`
	Flops   int     `json:"flops,omitempty"`
	Millis  float64 `json:"ms,omitempty"`
	Error   float64 `json:"error,omitempty"`
	Failure string  `json:"failure,omitempty"` // why there is no time
	Skipped string  `json:"skipped,omitempty"` // likewise, when the device cannot run the case
}

// GBPerSecond returns the rate at which the case's bytes were moved.
func (r Result) GBPerSecond() float64 { return float64(r.Bytes) / r.Millis / 1e6 }

var registry []Case

// register adds a group's cases. Call it from an init function.
func register(group string, cases ...Case) {
	for _, c := range cases {
		c.group = group
		registry = append(registry, c)
	}
}

// Match returns the cases whose names match the pattern.
func Match(pattern *regexp.Regexp) []Case {
	var cases []Case
	for _, c := range registry {
		if pattern.MatchString(c.Name) {
			cases = append(cases, c)
		}
	}
	return cases
}
