package main

import (
	"path/filepath"
	"testing"
)

// The page is tested in tools/viewer, and the server in its package.
func TestViewRefusesWhatItCannotShow(t *testing.T) {
	dir := t.TempDir()
	spectro(t, "view", "-").says(t, exitUsage, "pipe")
	spectro(t, "view", dir).says(t, exitFailed, "holds no")
	spectro(t, "view", filepath.Join(dir, "missing.wav")).says(t, exitFailed, "missing.wav")
	spectro(t, "view", dir, "--port", "65536").says(t, exitUsage, "--port")
}
