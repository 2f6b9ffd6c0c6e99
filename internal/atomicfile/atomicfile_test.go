package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, name string) *File {
	t.Helper()
	f, err := Create(name)
	check(t, err)
	_, err = f.Write([]byte("new"))
	check(t, err)
	return f
}

func holds(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestTheOldFileStaysUntilCommit(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("a", []byte("old"), 0o600))
	start(t, "a").Discard()
	start(t, "b").Discard()
	f := start(t, "a")
	holds(t, "a", "old")
	check(t, f.Commit())
	f.Discard()
	holds(t, "a", "new")
	if entries, err := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v (%v), want a alone", entries, err)
	}
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges")
	}
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.WriteFile("a", []byte("old"), 0o600), os.Symlink("a", "link")))
	check(t, start(t, "link").Commit())
	holds(t, "a", "new")
	stat, err := os.Stat("a")
	check(t, err)
	if stat.Mode().Perm() != 0o600 {
		t.Errorf("got mode %v", stat.Mode())
	}
}

func TestErrorsNameTheDestination(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := Create("missing/a"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "missing/a") {
		t.Errorf("got %v", err)
	}
}
