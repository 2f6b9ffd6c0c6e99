package main

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressDelay spares short runs a flash of the bar.
const progressDelay = 500 * time.Millisecond

// A progress is the bar on a terminal. All methods do nothing on nil.
type progress struct {
	app     *app
	bar     *progressbar.ProgressBar
	started time.Time
	done    int64
}

// startProgress returns a bar that counts to total, or nil when the total is
// unknown, messages do not go to a terminal, or a larger task has the bar.
func (a *app) startProgress(total int64) *progress {
	a.mu.Lock()
	defer a.mu.Unlock()
	if total <= 0 || a.progress != nil || !isTerminal(a.stderr) {
		return nil
	}
	a.progress = &progress{app: a, started: time.Now(), bar: progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(a.stderr),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
	return a.progress
}

func (p *progress) add(n int64) {
	if p == nil {
		return
	}
	p.app.mu.Lock()
	defer p.app.mu.Unlock()
	if p.done += n; time.Since(p.started) > progressDelay {
		_ = p.bar.Set64(min(p.done, p.bar.GetMax64())) // a bar that cannot be drawn stops nothing
	}
}

// erase clears the bar's line until the next add. The caller holds the app's lock.
func (p *progress) erase() {
	if p != nil {
		_ = p.bar.Clear()
	}
}

func (p *progress) finish() {
	if p == nil {
		return
	}
	p.app.mu.Lock()
	defer p.app.mu.Unlock()
	p.erase()
	p.app.progress = nil
}
