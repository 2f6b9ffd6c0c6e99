package console

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressDelay spares short runs a flash of the bar.
const progressDelay = 500 * time.Millisecond

// A Progress is the bar on a terminal. All methods do nothing on nil.
type Progress struct {
	console *Console
	bar     *progressbar.ProgressBar
	started time.Time
	done    int64
}

// StartProgress returns a bar that counts to total, or nil when the total is
// unknown, messages do not go to a terminal, or a larger task has the bar.
func (c *Console) StartProgress(total int64) *Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	if total <= 0 || c.progress != nil || !IsTerminal(c.Stderr) {
		return nil
	}
	c.progress = &Progress{console: c, started: time.Now(), bar: progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(c.Stderr),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
	return c.progress
}

// Add counts n more as done.
func (p *Progress) Add(n int64) {
	if p == nil {
		return
	}
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	if p.done += n; time.Since(p.started) > progressDelay {
		_ = p.bar.Set64(min(p.done, p.bar.GetMax64())) // a bar that cannot be drawn stops nothing
	}
}

// erase clears the bar's line until the next Add. The caller holds the console's lock.
func (p *Progress) erase() {
	if p != nil {
		_ = p.bar.Clear()
	}
}

// Finish removes the bar.
func (p *Progress) Finish() {
	if p == nil {
		return
	}
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	p.erase()
	p.console.progress = nil
}

// EraseProgress clears the line of the bar, if there is one.
func (c *Console) EraseProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.erase()
}
