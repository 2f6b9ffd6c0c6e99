package layout_test

import (
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// An example counts if it runs, which takes an output to compare.
func TestLibraryPackagesHaveExamples(t *testing.T) {
	for _, pkg := range slices.Concat(layers...) {
		if !withinAny(pkg, []string{"fft", "kernels", "shaders", "spectral"}) || strings.Contains(pkg, "/internal/") {
			continue
		}
		names, err := filepath.Glob("../../" + pkg + "/*_test.go")
		runs := func(name string) bool {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			return err == nil && slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
		}
		if !slices.ContainsFunc(names, runs) {
			t.Errorf("%s has no example in %d test files (%v)", pkg, len(names), err)
		}
	}
}
