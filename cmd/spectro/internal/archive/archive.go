// Package archive works through many recordings at once: for a result from each, or one from them all.
package archive

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
)

// An Archive runs a command that makes one result from each of any number of recordings.
type Archive struct {
	*Batch
	output.Destination
	AlsoRead []string // inputs that all results share, and that none may overwrite

	outDir       string
	skipExisting bool
}

// New adds the flags for selecting audio, naming results, choosing the device and
// working through many files. The first of the formats is the default.
func New(env Env, cmd *cobra.Command, formats ...string) *Archive {
	ar := &Archive{Batch: NewBatch(env, cmd)}
	ar.AddManyFlags(cmd)
	ar.AddFlags(cmd, formats...)
	env.Device.AddFlags(cmd)
	cmd.Flags().StringVar(&ar.outDir, "out-dir", "", "`folder` for the results, in which an input folder's tree is kept")
	_ = cmd.MarkFlagDirname("out-dir")
	cmd.Flags().BoolVar(&ar.skipExisting, "skip-existing", false, "leave out files whose result exists, to resume")
	flags.Group(cmd, flags.ManyFiles, "out-dir", "skip-existing")
	return ar
}

// NewOnCPU is New for a command that has no work for a GPU. Its help leaves out
// the flags that choose one, which a script may give to every command.
func NewOnCPU(env Env, cmd *cobra.Command, formats ...string) *Archive {
	ar := New(env, cmd, formats...)
	for _, name := range []string{"device", "adapter"} {
		_ = cmd.Flags().MarkHidden(name) // it fails only for a flag that does not exist
	}
	return ar
}

// PrintBeside prints text that goes with a result: to standard output or, if that is where d sends the result, to standard error.
func (env Env) PrintBeside(d *output.Destination, text string) error {
	if t, _ := d.Chosen(); text == "" {
		return nil
	} else if t.Stdout() {
		_, err := io.WriteString(env.Stderr, text)
		return err
	}
	return env.Print(text)
}

// A Job is one recording with its open result.
type Job struct {
	*Batch
	In  *input.Input
	Out *output.Output
	Dev *kernels.Device // the same for all jobs
}

type task struct {
	input.Recording
	target output.Target
}

// Run calls process for each recording that args name, for several at once, and
// keeps the results of the calls that succeed.
func (ar *Archive) Run(ctx context.Context, args []string, estimate Estimate, process func(context.Context, Job) error) error {
	tasks, err := ar.plan(args)
	if err != nil {
		return err
	}
	found := make([]input.Recording, len(tasks))
	for i, t := range tasks {
		found[i] = t.Recording
	}
	named, _ := ar.Chosen() // plan has checked it
	return ar.each(ctx, found, estimate, func(i int, in *input.Input, dev *kernels.Device) error {
		t := tasks[i].target
		if named.Path == "" {
			if err := t.MakeFolder(); err != nil {
				return err
			}
		}
		return ar.Outputs.Write(t, func(out *output.Output) error { return process(ctx, Job{ar.Batch, in, out, dev}) })
	}, nil)
}

// plan pairs recordings with targets, and leaves out those of other shards and those that are done.
func (ar *Archive) plan(args []string) ([]task, error) {
	all, guard, err := ar.pair(args)
	if err != nil {
		return nil, err
	}
	var tasks []task
	var targets []output.Target
	inputs := make([]string, len(all))
	for i, t := range all {
		inputs[i] = t.Path
		if !ar.shard.holds(t.Rel) && t.Err == nil {
			continue
		}
		targets = append(targets, t.target)
		if ar.skipExisting && t.Err == nil {
			// A machine that lost power may have kept a file's name without its contents.
			if stat := input.Stat(t.target.Path); stat != nil && stat.Mode().IsRegular() && stat.Size() > 0 {
				continue
			}
		}
		t.Err = cmp.Or(t.Err, guard.Check(&t.target))
		tasks = append(tasks, t)
	}
	guard.warnOfStrays(all)
	if len(all) > 1 || len(tasks) == 0 {
		ar.Verbosef("files: %d in all, %d in other shards, %d already done, %d to do",
			len(all), len(all)-len(targets), len(targets)-len(tasks), len(tasks))
	}
	return tasks, ar.Outputs.Protect(append(inputs, ar.AlsoRead...), targets)
}

// pair names the result of each recording, and refuses a name that two would share.
func (ar *Archive) pair(args []string) ([]task, *Guard, error) {
	named, err := ar.Chosen()
	switch {
	case err != nil:
		return nil, nil, err
	case named.Path != "" && ar.outDir != "":
		return nil, nil, console.Usagef("give -o or --out-dir, not both; with --out-dir, --format sets the format")
	case ar.outDir == console.Stdio:
		return nil, nil, console.Usagef("--out-dir takes a folder; for standard output, write -o -")
	case named.Path == "" && ar.outDir == "" && named.Sound():
		return nil, nil, output.ErrUnnamed
	}
	if last := args[len(args)-1]; len(args) == 2 && named.Path == "" && slices.Contains(output.AnalysisFormats, input.Extension(last)) &&
		(input.Extension(last) != input.Extension(args[0]) || input.Stat(last) == nil) {
		return nil, nil, console.Usagef("%s is not a recording; to name the output, write -o %s", last, console.QuotePath(last))
	}
	found, folders, guard := ar.FindApart(args, ar.outDir)
	if named.Path != "" && (folders || len(found) > 1) {
		return nil, nil, console.Usagef("-o names one result; for a folder or several files, use --out-dir")
	}
	var tasks []task
	owners, dirs := newOwners(ignoresCase), map[string]string{}
	resolved := func(path string) string {
		dir, base := filepath.Split(path)
		if dirs[dir] == "" {
			dirs[dir] = input.Resolve(dir + ".")
		}
		return filepath.Join(dirs[dir], base)
	}
	for _, r := range found {
		t := task{r, named}
		if named.Path == "" && r.Err == nil {
			t.target.Path = input.Within(ar.outDir, output.NameFor(r.Rel, named.Format))
		}
		if owner, taken := owners.claim(resolved(t.target.Path), r.Path); taken && r.Err == nil {
			if resolved(owner) == resolved(r.Path) {
				continue // named twice
			}
			return nil, nil, console.Usagef("%s and %s would both be written to %s; rename one, or name a folder above both so that the tree is kept",
				owner, r.Path, t.target.Path)
		}
		tasks = append(tasks, t)
	}
	return tasks, guard, nil
}
