// Package product builds the command, for the tests that use it from outside.
package product

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root is the checkout, as seen from a package of the tools module.
const Root = "../.."

// Main is a TestMain: it builds spectro, puts it first on the PATH, and runs the tests.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "spectro")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "-C", Root, "build", "-o", filepath.Join(dir, "spectro"), "./cmd/spectro").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	if err := os.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// Must ends a test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
