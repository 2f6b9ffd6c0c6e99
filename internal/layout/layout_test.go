// Package layout_test checks that imports run one way, as docs/architecture.md says.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/spectro/spectro/"

// layers is the table of docs/architecture.md. A package imports only from rows
// below its own, and from others of its own folder if that ends in "/...".
var layers = [][]string{
	{"cmd/spectro", "examples/..."},
	{"cmd/spectro/internal/..."},
	{"internal/bench/...", "internal/devtest"},
	{"spectral/specplot"},
	{"spectral/meter", "spectral/survey"},
	{"spectral"},
	{"spectral/audio"},
	{"spectral/wavio", "spectral/npy", "spectral/window", "spectral/iir"},
	{"spectral/internal/..."},
	{"fft"},
	{"kernels"},
	{"kernels/internal/gpurun"},
	{"kernels/internal/cpurun"},
	{"kernels/internal/program", "kernels/internal/formula"},
	{"kernels/internal/gpu"},
	{"kernels/internal/memory", "kernels/internal/lru"},
	{"shaders"},
	{"fft/fourier"},
	{"internal/cpufft", "internal/recipe"},
	{"internal/vec/...", "internal/butterfly", "internal/atomicfile", "internal/reference"},
}

// onlyFor names the folders that alone may import a package, or anything below it.
var onlyFor = map[string][]string{
	"github.com/cogentcore/webgpu": {"kernels/internal/gpu"},
	"gonum.org/v1/plot":            {"spectral/specplot", "internal/bench/plot"},
	"github.com/spf13":             {"cmd"},
	"github.com/schollz":           {"cmd"},
	"github.com/mewkiz":            {"spectral/wavio"},

	module + "shaders":            {"kernels"},
	module + "internal/recipe":    {"kernels", "shaders"},
	module + "internal/bench":     {"cmd", "internal/bench"},
	module + "internal/devtest":   {},
	module + "internal/reference": {"internal/bench"},
}

// withheld names what a folder must do without, though it lies below.
var withheld = map[string][]string{
	"examples":        {"internal", "cmd"}, // they show the public API
	"spectral/audio":  {"fft", "kernels"},  // reading a file links no GPU
	"spectral/wavio":  {"fft", "kernels"},
	"spectral/npy":    {"fft", "kernels"},
	"spectral/window": {"fft", "kernels"},
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func withinAny(pkg string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(pkg, folder) })
}

// layerOf returns a package's row and the entry that it matches there, or -1.
func layerOf(pkg string) (row int, entry string) {
	for row, entries := range layers {
		for _, entry := range entries {
			if folder, all := strings.CutSuffix(entry, "/..."); pkg == folder || all && within(pkg, folder) {
				return row, entry
			}
		}
	}
	return -1, ""
}

func allowed(pkg, imported string) bool {
	for guarded, importers := range onlyFor {
		if within(imported, guarded) && !withinAny(pkg, importers) {
			return false
		}
	}
	target, ours := strings.CutPrefix(imported, module)
	if !ours {
		return true
	}
	for folder, targets := range withheld {
		if within(pkg, folder) && withinAny(target, targets) {
			return false
		}
	}
	row, entry := layerOf(pkg)
	targetRow, targetEntry := layerOf(target)
	return row >= 0 && (targetRow > row || targetEntry == entry)
}

// TestImports reads the files itself, so that it sees both sides of every build tag.
func TestImports(t *testing.T) {
	root, files := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "tools" || name != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		if row, _ := layerOf(path.Dir(name)); row < 0 {
			t.Errorf("%s is in no layer", name)
		}
		files++
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !allowed(path.Dir(name), imported) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestRulesRefuse(t *testing.T) {
	for _, c := range [][2]string{
		{"kernels", module + "fft"},
		{"fft", module + "shaders"},
		{"fft/fourier", module + "kernels"},
		{"kernels/internal/gpurun", module + "kernels"},
		{"kernels/internal/program", module + "kernels/internal/gpurun"},
		{"spectral", module + "spectral/meter"},
		{"spectral/meter", module + "spectral/survey"},
		{"spectral/wavio", module + "kernels"},
		{"cmd/spectro", module + "internal/devtest"},
		{"unplaced", module + "fft"},
		{"internal/vec", module + "kernels"},
		{"examples/tuner", module + "internal/vec"},
		{"spectral", "gonum.org/v1/plot/vg"},
		{"kernels", "github.com/cogentcore/webgpu/wgpu"},
	} {
		if allowed(c[0], c[1]) {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}
