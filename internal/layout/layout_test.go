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

// mayImport lists the project's packages that each folder may import, besides
// those below itself. The longest folder that matches a package applies.
var mayImport = map[string][]string{
	"cmd":                {"spectral", "fft", "kernels", "internal/atomicfile", "internal/bench", "internal/npy", "internal/vec"},
	"examples":           {"spectral", "fft", "kernels"},
	"spectral":           {"fft", "kernels", "internal/atomicfile", "internal/vec"},
	"fft":                {"kernels"},
	"fft/fourier":        {"internal/butterfly", "internal/cpufft"},
	"kernels":            {"shaders", "internal/butterfly", "internal/cpufft", "internal/recipe", "internal/vec"},
	"shaders":            {"internal/butterfly", "internal/recipe"},
	"internal":           {"spectral", "fft", "kernels"}, // test support and benchmarks
	"internal/recipe":    {"internal/butterfly"},
	"internal/butterfly": {},
	"internal/cpufft":    {"internal/butterfly", "internal/vec"},
	"internal/vec":       {},
}

// soleImporter names the only folder that may import each heavy dependency.
var soleImporter = map[string]string{
	"github.com/cogentcore/webgpu": "kernels/internal/gpu",
	"gonum.org/v1/plot":            "spectral/specplot",
	"github.com/spf13":             "cmd",
	"github.com/schollz":           "cmd",
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func allowed(pkg, imported string) bool {
	target, ours := strings.CutPrefix(imported, module)
	if !ours {
		for dependency, importer := range soleImporter {
			// The benchmarks draw their own charts, and no user links them.
			if within(imported, dependency) && !within(pkg, importer) && !within(pkg, "internal/bench") {
				return false
			}
		}
		return true
	}
	for folder := pkg; folder != "."; folder = path.Dir(folder) {
		if list, ok := mayImport[folder]; ok {
			return within(target, folder) || slices.ContainsFunc(list, func(f string) bool { return within(target, f) })
		}
	}
	return false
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
