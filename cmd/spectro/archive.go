package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/kernels"
)

const maxJobs = 1024

// An archive runs a command that makes one result from each of any number of recordings.
type archive struct {
	app *app
	selection
	destination
	outDir       string
	jobs         int
	skipExisting bool
	shard        shard
	alsoRead     []string // inputs that all results share, and that none may overwrite
}

// newArchive adds the flags for selecting audio, naming results, choosing the
// device and working through many files. The first of the formats is the default.
func (a *app) newArchive(cmd *cobra.Command, formats ...string) *archive {
	ar := &archive{app: a}
	ar.selection.addFlags(cmd)
	ar.destination.addFlags(cmd, formats...)
	a.deviceFlag(cmd)
	cmd.Flags().StringVar(&ar.outDir, "out-dir", "", "`folder` for the results, in which an input folder's tree is kept")
	_ = cmd.MarkFlagDirname("out-dir")
	countFlag(cmd, &ar.jobs, "jobs", 1, maxJobs, "files to work on at once (default one a processor)")
	cmd.Flags().BoolVar(&ar.skipExisting, "skip-existing", false, "leave out files whose result exists, to resume")
	valueFlag(cmd, &ar.shard, "shard", "K/N", parseShard, "do only part K of N, counted from 1, of the files")
	return ar
}

// A job is one recording with its open result.
type job struct {
	in  *input
	out *output
	dev *kernels.Device // the same for all jobs
}

type task struct {
	recording
	target target
}

// run calls process for each recording that args name, for several at once, and
// keeps the results of the calls that succeed. Estimate gives the work in one
// recording, from in.work, for choosing the device.
func (ar *archive) run(ctx context.Context, args []string, estimate func(in *input) work, process func(context.Context, job) error) error {
	tasks, err := ar.plan(args)
	if err != nil {
		return err
	}
	var estimated sync.Once
	var total work
	do := func(t task) error {
		in, err := ar.app.openRecording(t.recording, ar.selection)
		if err != nil {
			return err
		}
		defer in.close()
		estimated.Do(func() { total = ar.total(tasks, in, estimate) })
		dev, err := ar.app.device(total)
		if err != nil {
			return err
		}
		if ar.path == "" {
			if err := os.MkdirAll(filepath.Dir(t.target.path), 0o777); err != nil {
				return about(t.target.path, err)
			}
		}
		return about(in.name, ar.app.write(t.target, func(out *output) error { return process(ctx, job{in, out, dev}) }))
	}
	jobs := ar.jobs
	if jobs == 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	return ar.app.each(ctx, len(tasks), jobs, func(i int) error { return do(tasks[i]) })
}

// each calls do for n files, for up to jobs at once. A failure is reported and the rest go on.
func (a *app) each(ctx context.Context, n, jobs int, do func(i int) error) error {
	if n == 1 {
		return do(0)
	}
	bar := a.startProgress(int64(n))
	defer bar.finish()
	var failed atomic.Int64
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(jobs)
	for i := 0; i < n && running.Err() == nil; i++ {
		g.Go(func() error {
			defer bar.add(1)
			err := do(i)
			_, fatal := errors.AsType[fatalError](err)
			if _, usage := errors.AsType[usageError](err); err == nil || fatal || usage || ctx.Err() != nil {
				return err
			}
			failed.Add(1)
			a.report(err)
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if failed.Load() > 0 {
		return fmt.Errorf("%d of %d files failed", failed.Load(), n)
	}
	return ctx.Err()
}

// plan pairs recordings with targets, and leaves out those of other shards and those that are done.
func (ar *archive) plan(args []string) ([]task, error) {
	all, err := ar.pair(args)
	if err != nil {
		return nil, err
	}
	var tasks []task
	var targets []target
	inputs := make([]string, len(all))
	for i, t := range all {
		inputs[i] = t.path
		if !ar.shard.holds(t.rel) && t.err == nil {
			continue
		}
		targets = append(targets, t.target)
		if ar.skipExisting && t.err == nil {
			// A machine that lost power may have kept a file's name without its contents.
			if stat := statPath(t.target.path, nil); isRegular(stat) && stat.Size() > 0 {
				continue
			}
		}
		tasks = append(tasks, t)
	}
	if len(all) > 1 || len(tasks) == 0 {
		ar.app.verbosef("files: %d in all, %d in other shards, %d already done, %d to do",
			len(all), len(all)-len(targets), len(targets)-len(tasks), len(tasks))
	}
	return tasks, ar.app.protect(append(inputs, ar.alsoRead...), targets)
}

// pair names the result of each recording, and refuses a name that two would share.
func (ar *archive) pair(args []string) ([]task, error) {
	format, err := ar.chosenFormat()
	switch {
	case err != nil:
		return nil, err
	case ar.path != "" && ar.outDir != "":
		return nil, usagef("give -o or --out-dir, not both; with --out-dir, --format sets the format")
	case ar.outDir == stdio:
		return nil, usagef("--out-dir takes a folder; for standard output, write -o -")
	case ar.path == "" && ar.outDir == "" && format == "wav":
		return nil, errNoOutput
	}
	if last := args[len(args)-1]; len(args) == 2 && ar.path == "" && slices.Contains(analysisFormats, extension(last)) {
		return nil, usagef("%s is not a recording; to name the output, write -o %s", last, shellQuote(last))
	}
	found, folders := ar.app.recordings(args, ar.outDir)
	if ar.path != "" && (folders || len(found) > 1) {
		return nil, usagef("-o names one result; for a folder or several files, use --out-dir")
	}
	var tasks []task
	owners := map[string]string{}
	for _, r := range found {
		t := task{r, target{ar.path, format}}
		if ar.path == "" && r.err == nil {
			t.target.path = within(ar.outDir, outputName(r.rel, format))
		}
		key := t.target.path
		if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
			key = strings.ToLower(key)
		}
		if owner, taken := owners[key]; taken && r.err == nil {
			if filepath.Clean(owner) == filepath.Clean(r.path) {
				continue // named twice
			}
			return nil, usagef("%s and %s would both be written to %s; rename one, or name a folder above both so that the tree is kept",
				owner, r.path, t.target.path)
		}
		owners[key] = r.path
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// holds reports whether the shard has the file at rel. The answer is the same on
// every system, wherever the archive is mounted and whatever else is in it.
func (s shard) holds(rel string) bool {
	if s.n == 0 {
		return true
	}
	sum := sha256.Sum256([]byte(filepath.ToSlash(rel)))
	return binary.BigEndian.Uint64(sum[:])%s.n == s.k-1
}

// total estimates the work of all tasks from the open input and a sample of the others' headers.
func (ar *archive) total(tasks []task, open *input, estimate func(*input) work) work {
	const sample = 16
	sum := estimate(open)
	for i := 0; i < len(tasks) && len(tasks) > 1; i += 1 + len(tasks)/sample {
		// Opening a pipe would use up its header.
		if !isRegular(statPath(tasks[i].path, nil)) || tasks[i].path == open.name {
			continue
		}
		in, err := ar.app.open(tasks[i].path, ar.selection)
		if err != nil {
			continue // its own job reports it
		}
		sum = sum.plus(estimate(in))
		in.close()
	}
	return sum.times(float64(len(tasks)) / max(1, sum.files))
}
