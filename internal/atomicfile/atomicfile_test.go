package atomicfile

import (
	"errors"
	"fmt"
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

func TestADanglingLinkIsWrittenThrough(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.Mkdir("d", 0o777), os.Symlink("d/second", "first"), os.Symlink("end", "d/second"), os.Symlink("loop", "loop")))
	check(t, start(t, "first").Commit())
	holds(t, "d/end", "new")
	if to, err := os.Readlink("first"); to != "d/second" {
		t.Errorf("the link leads to %q (%v)", to, err)
	}
	if _, err := Create("loop"); err == nil {
		t.Error("a link to itself was written")
	}
}

func TestADescriptorKeepsItsPlaceAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev/fd")
	}
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("log", []byte("old "), 0o666))
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer log.Close()
	name := fmt.Sprint("/dev/fd/", log.Fd())
	check(t, os.Symlink(name, "link"))
	check(t, errors.Join(start(t, name).Commit(), start(t, "link").Commit()))
	holds(t, "log", "old newnew")
}

func TestOnlyAReplacementIsSynced(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, want := range []bool{false, true} {
		f := start(t, "a")
		if check(t, f.Commit()); f.synced != want {
			t.Errorf("synced is %v, want %v", f.synced, want)
		}
	}
}

func TestPersistOutlastsAPassingError(t *testing.T) {
	held, gone := errors.New("held"), errors.New("gone")
	for _, last := range []error{nil, gone} {
		results := []error{held, held, last, held}
		err := persist(func() (err error) {
			err, results = results[0], results[1:]
			return err
		}, func(err error) bool { return errors.Is(err, held) })
		if !errors.Is(err, last) || len(results) != 1 {
			t.Errorf("got %v with %d tries left, want %v with 1", err, len(results), last)
		}
	}
}
