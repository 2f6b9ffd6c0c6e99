package archive

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNamesThatDifferInCaseShareAResultWhereCaseIsIgnored(t *testing.T) {
	for _, ignored := range []bool{false, true} {
		o := newOwners(func(string) bool { return ignored })
		o.claim("A.png", "A.wav")
		if owner, taken := o.claim("a.png", "a.flac"); taken != ignored || taken && owner != "A.wav" {
			t.Errorf("with case ignored %v, a.png is taken %v, by %q", ignored, taken, owner)
		}
		if owner, _ := o.claim("A.png", "A.flac"); owner != "A.wav" {
			t.Errorf("A.png is for %q, want A.wav", owner)
		}
	}
}

func TestIgnoresCaseTellsTheTruthAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "a"), 0o777); err != nil {
		t.Fatal(err)
	}
	_, err := os.Stat(filepath.Join(dir, "A"))
	got := ignoresCase(filepath.Join(dir, "not", "yet", "a.png"))
	if entries, _ := os.ReadDir(dir); got != (err == nil) || len(entries) != 1 {
		t.Errorf("got %v and the entries %v, want %v and one", got, entries, err == nil)
	}
}
