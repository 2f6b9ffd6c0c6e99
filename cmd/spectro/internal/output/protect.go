package output

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral/npy"
	"github.com/spectro/spectro/spectral/specplot"
	"github.com/spectro/spectro/spectral/wavio"
)

// Protect refuses targets that are inputs under any name: a link, another
// spelling, or a redirected standard stream.
func (s *Set) Protect(inputs []string, targets []Target) error {
	// Only files that agree in size and time need comparing.
	type likeness struct{ size, modified int64 }
	type existing struct {
		path string
		stat fs.FileInfo
	}
	outputs := map[likeness][]existing{}
	for _, t := range targets {
		if stat := statPath(t.resolved(), console.Stat(s.console.Stdout)); isRegular(stat) {
			like := likeness{stat.Size(), stat.ModTime().UnixNano()}
			outputs[like] = append(outputs[like], existing{t.Path, stat})
		}
	}
	if len(outputs) == 0 {
		return nil
	}
	for _, path := range input.WithPartners(inputs) {
		stat := statPath(path, console.Stat(s.console.Stdin))
		if stat == nil {
			continue
		}
		for _, out := range outputs[likeness{stat.Size(), stat.ModTime().UnixNano()}] {
			if os.SameFile(stat, out.stat) {
				return console.Usagef("the output %s is the input %s, which is never overwritten; choose another name", out.path, path)
			}
		}
	}
	return nil
}

// statPath describes the file at path, or the standard stream for "-". It returns nil if there is none.
func statPath(path string, stream fs.FileInfo) fs.FileInfo {
	if path == console.Stdio {
		return stream
	}
	return input.Stat(path)
}

func isRegular(stat fs.FileInfo) bool { return stat != nil && stat.Mode().IsRegular() }

// resolved returns the path that the target will have once its folders are made: new/../a.wav is a.wav.
func (t Target) resolved() string {
	if !strings.Contains(t.Path, "..") || input.Stat(t.Path) != nil {
		return t.Path
	}
	return input.Resolve(t.Path)
}

// Foreign reports whether a file is at the target that spectro cannot have made.
// Tables have no room for a mark, and are judged once their columns are known.
func (t Target) Foreign() bool {
	path := t.resolved()
	if !holdsData(path) || t.Format == "csv" || t.Format == "txt" {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	switch {
	case t.Drawn():
		return !specplot.Marked(f, pictureFormats[t.Format])
	case t.Sound():
		r, err := wavio.NewReader(f)
		return err != nil || !r.Info().Marked
	}
	h, err := npy.ReadHeader(f)
	return err != nil || !h.Marked
}

// Taken reports whether a file with contents is at the target.
func (t Target) Taken() bool { return holdsData(t.resolved()) }

func holdsData(path string) bool {
	stat := input.Stat(path)
	return isRegular(stat) && stat.Size() > 0
}

// refusal returns why a file that spectro did not make may not be replaced, or nil if it may.
func (t Target) refusal() error {
	switch {
	case t.Kept:
		return errors.New("it is a recording in a folder that was named, which is never overwritten; choose another folder for the results")
	case t.Guarded:
		return errors.New("spectro did not make the file that has this name; add --force to replace it, or choose another name")
	}
	return nil
}

// numbering matches what differs between the columns of two runs of one command: frequencies, and the numbers of channels.
var numbering = regexp.MustCompile(`_?-?[0-9.]+`)

// frameColumns, less their numbers, are those that different flags give a table of frames.
var frameColumns = []string{"", "re", "im", "mfcc"}

// Claim refuses to replace a table under a guarded name, unless its first line is
// one that this command writes: the given header, but for what flags change.
func (o *Output) Claim(header string) error {
	if o.refusal() == nil || !holdsData(o.Path) {
		return nil
	}
	f, err := os.Open(o.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	const longest = 1 << 26
	first, _ := bufio.NewReader(io.LimitReader(f, longest)).ReadString('\n') // a part of it will differ
	old, ours := columnKinds(first), columnKinds(header)
	known := ours[1:]
	if slices.Contains(frameColumns, ours[len(ours)-1]) {
		known = slices.Concat(known, frameColumns, []string{"channel"})
	}
	if len(old) < 2 || old[0] != ours[0] || slices.ContainsFunc(old[1:], func(name string) bool { return !slices.Contains(known, name) }) {
		return console.About(o.Path, o.refusal())
	}
	return nil
}

// columnKinds returns the names in a header without their numbers, and without the repeats that this leaves.
func columnKinds(header string) []string {
	header = numbering.ReplaceAllString(strings.TrimSuffix(header, "\n"), "")
	return slices.Compact(strings.Split(strings.ReplaceAll(header, "\t", ","), ","))
}
