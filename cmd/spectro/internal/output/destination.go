package output

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/internal/atomicfile"
	"github.com/spectro/spectro/spectral/specplot"
)

// The formats of a command whose result is a picture or numbers, and of one whose result is audio.
var (
	AnalysisFormats = []string{"png", "svg", "pdf", "npy", "csv"}
	AudioFormats    = []string{"wav", "flac", "npy", "csv"}
)

var (
	pictureFormats = map[string]specplot.Format{"png": specplot.PNG, "svg": specplot.SVG, "pdf": specplot.PDF}
	soundFormats   = []string{"wav", "flac"}
	textFormats    = []string{"csv", "svg", "txt"}
)

// A Target is where one result goes.
type Target struct {
	Path   string // or "-"
	Format string // an extension in lower case, without its dot

	// Guarded is set for a name that the user did not type, under which only what
	// spectro made is replaced, unless there is --force.
	Guarded bool
	// Kept is like Guarded, for a place among the recordings of a named folder. Not even --force lifts it.
	Kept bool
}

// Drawn reports whether the format is a picture's.
func (t Target) Drawn() bool {
	_, ok := pictureFormats[t.Format]
	return ok
}

// Stdout reports whether the target is standard output.
func (t Target) Stdout() bool { return isStdout(t.Path) }

// Sound reports whether the format is a recording's, which is never given a name by default.
func (t Target) Sound() bool { return slices.Contains(soundFormats, t.Format) }

// A Destination holds the flags that say where a result goes.
type Destination struct {
	cmd          *cobra.Command
	path, format string
	formats      []string
	force        bool
}

// AddFlags adds -o, --format and --force. The first of the formats is the default.
func (d *Destination) AddFlags(cmd *cobra.Command, formats ...string) {
	d.cmd, d.formats = cmd, formats
	cmd.Flags().StringVarP(&d.path, "output", "o", "", "output `file`, whose extension gives the format, or - for standard output")
	flags.Choice(cmd, &d.format, "format", formats, "format when no extension gives it")
	cmd.Flags().Lookup("format").Usage += " (default " + formats[0] + ")"
	cmd.Flags().BoolVar(&d.force, "force", false, "under a name that -o did not give, replace even a file that spectro did not make")
	flags.Group(cmd, flags.Output, "output", "format", "force")
}

// Chosen returns what the flags ask for. Its path is empty without -o.
func (d *Destination) Chosen() (Target, error) {
	format, err := d.chosenFormat()
	return Target{Path: d.path, Format: format, Guarded: d.path == "" && !d.force}, err
}

func (d *Destination) chosenFormat() (string, error) {
	ext := input.Extension(d.path)
	known := slices.Contains(d.formats, ext)
	stat, err := os.Stat(d.path)
	switch {
	case err == nil && stat.IsDir() && d.path != console.Stdio:
		if d.cmd.Flags().Lookup("out-dir") == nil {
			return "", console.Usagef("-o %s is a folder; name a file", d.path)
		}
		return "", console.Usagef("-o %s is a folder; name a file, or use --out-dir", d.path)
	case known && d.format != "" && d.format != ext:
		return "", console.Usagef("-o %s contradicts --format %s", d.path, d.format)
	case known:
		return ext, nil
	case d.format != "":
		return d.format, nil
	case d.path == "" || isStdout(d.path) || atomicfile.IsDescriptor(d.path) || err == nil && !stat.Mode().IsRegular():
		return d.formats[0], nil
	}
	return "", console.Usagef("-o %s: want a name that ends in %s", d.path, flags.OneOf(strings.Fields("."+strings.Join(d.formats, " ."))))
}

func isStdout(path string) bool { return path == console.Stdio || path == "/dev/stdout" }

// Target returns where the result made from the given inputs goes. Without -o,
// all but audio is named after the last input, in the current folder.
func (s *Set) Target(d *Destination, inputs ...string) (Target, error) {
	t, err := d.Chosen()
	if err != nil {
		return t, err
	}
	if t.Path == "" {
		if t.Sound() || len(inputs) == 0 {
			return t, ErrUnnamed
		}
		last := inputs[len(inputs)-1]
		t.Path = NameFor(filepath.Base(last), t.Format)
		if stat := input.Stat(last); stat != nil && stat.IsDir() {
			folder, _ := filepath.Abs(last) // "." has a name too
			t.Path = cmp.Or(strings.Trim(filepath.Base(folder), `/\`), "recordings") + "." + t.Format
		}
	}
	return t, s.Protect(inputs, []Target{t})
}

// ErrUnnamed asks for the name of an output that has none by default.
var ErrUnnamed = console.Usagef("name the output with -o, as in -o out.wav, or -o - for standard output")

// NameFor replaces an input's extension.
func NameFor(path, format string) string {
	if path == console.Stdio {
		path = "stdin"
	}
	return strings.TrimSuffix(path, filepath.Ext(path)) + "." + format
}

// Beside returns the target of a further result, under a name that the user did not type.
func (d *Destination) Beside(path string) Target {
	return Target{Path: path, Format: input.Extension(path), Guarded: !d.force}
}

// MakeFolder makes the folders above the target.
func (t Target) MakeFolder() error {
	dir, _ := filepath.Split(t.Path) // not cleaned, which would change the meaning of ".." after a link
	return console.About(t.Path, os.MkdirAll(dir+".", 0o777))
}
