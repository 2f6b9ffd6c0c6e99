package output

import (
	"io/fs"
	"os"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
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
		if stat := statPath(t.Path, console.Stat(s.console.Stdout)); isRegular(stat) {
			like := likeness{stat.Size(), stat.ModTime().UnixNano()}
			outputs[like] = append(outputs[like], existing{t.Path, stat})
		}
	}
	if len(outputs) == 0 {
		return nil
	}
	for _, path := range inputs {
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
