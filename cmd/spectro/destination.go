package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A target is where one result goes.
type target struct {
	path   string // or "-"
	format string // an extension in lower case, without its dot
}

// A destination holds the flags that say where a result goes.
type destination struct {
	cmd          *cobra.Command
	path, format string
	formats      []string
}

// addFlags adds -o and --format. The first of the formats is the default.
func (d *destination) addFlags(cmd *cobra.Command, formats ...string) {
	d.cmd, d.formats = cmd, formats
	cmd.Flags().StringVarP(&d.path, "output", "o", "", "output `file`, whose extension gives the format, or - for standard output")
	choiceFlag(cmd, &d.format, "format", formats, "format when no extension gives it")
	cmd.Flags().Lookup("format").Usage += " (default " + formats[0] + ")"
}

// chosenFormat returns the format that the flags ask for.
func (d *destination) chosenFormat() (string, error) {
	ext := extension(d.path)
	known := slices.Contains(d.formats, ext)
	stat, err := os.Stat(d.path)
	switch {
	case err == nil && stat.IsDir() && d.path != stdio:
		if d.cmd.Flags().Lookup("out-dir") == nil {
			return "", usagef("-o %s is a folder; name a file", d.path)
		}
		return "", usagef("-o %s is a folder; name a file, or use --out-dir", d.path)
	case known && d.format != "" && d.format != ext:
		return "", usagef("-o %s contradicts --format %s", d.path, d.format)
	case known:
		return ext, nil
	case d.format != "":
		return d.format, nil
	case d.path == "" || isStdout(d.path) || err == nil && !stat.Mode().IsRegular():
		return d.formats[0], nil
	}
	return "", usagef("-o %s: want a name that ends in %s", d.path, oneOf(strings.Fields("."+strings.Join(d.formats, " ."))))
}

// extension returns that of a path in lower case, without its dot.
func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func isStdout(path string) bool { return path == stdio || path == "/dev/stdout" }

// target returns where the result made from the given inputs goes. Without -o,
// all but audio is named after the last input, in the current folder.
func (a *app) target(d *destination, inputs ...string) (target, error) {
	format, err := d.chosenFormat()
	if err != nil {
		return target{}, err
	}
	t := target{d.path, format}
	if t.path == "" {
		if format == "wav" || len(inputs) == 0 {
			return t, errNoOutput
		}
		t.path = outputName(filepath.Base(inputs[len(inputs)-1]), format)
	}
	return t, a.protect(inputs, []target{t})
}

var errNoOutput = usagef("name the output with -o, as in -o out.wav, or -o - for standard output")

// outputName replaces an input's extension.
func outputName(input, format string) string {
	if input == stdio {
		input = "stdin"
	}
	return strings.TrimSuffix(input, filepath.Ext(input)) + "." + format
}

// protect refuses targets that are inputs under any name: a link, another
// spelling, or a redirected standard stream.
func (a *app) protect(inputs []string, targets []target) error {
	// Only files that agree in size and time need comparing.
	type likeness struct{ size, modified int64 }
	type existing struct {
		path string
		stat fs.FileInfo
	}
	outputs := map[likeness][]existing{}
	for _, t := range targets {
		if stat := statPath(t.path, statOf(a.stdout)); isRegular(stat) {
			like := likeness{stat.Size(), stat.ModTime().UnixNano()}
			outputs[like] = append(outputs[like], existing{t.path, stat})
		}
	}
	if len(outputs) == 0 {
		return nil
	}
	for _, path := range inputs {
		stat := statPath(path, statOf(a.stdin))
		if stat == nil {
			continue
		}
		for _, out := range outputs[likeness{stat.Size(), stat.ModTime().UnixNano()}] {
			if os.SameFile(stat, out.stat) {
				return usagef("the output %s is the input %s, which is never overwritten; choose another name", out.path, path)
			}
		}
	}
	return nil
}

// statPath describes the file at path, or the standard stream for "-". It returns nil if there is none.
func statPath(path string, stream fs.FileInfo) fs.FileInfo {
	if path == stdio {
		return stream
	}
	stat, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return stat
}
