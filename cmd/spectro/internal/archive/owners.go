package archive

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// owners knows which recording each result is for.
type owners struct {
	exact, folded map[string]string
	ignoresCase   func(path string) bool
}

func newOwners(ignoresCase func(path string) bool) owners {
	return owners{map[string]string{}, map[string]string{}, ignoresCase}
}

// claim gives a result to a recording, unless the file that its path leads to is taken.
func (o owners) claim(result, recording string) (owner string, taken bool) {
	if owner, taken = o.exact[result]; taken {
		return owner, true
	}
	folded := strings.ToLower(result)
	if owner, taken = o.folded[folded]; taken && o.ignoresCase(result) {
		return owner, true
	}
	o.exact[result], o.folded[folded] = recording, recording
	return "", false
}

// ignoresCase tries whether the file system that will hold path ignores the case of names, as a card's does on any system.
func ignoresCase(path string) bool {
	dir := filepath.Dir(path)
	for input.Stat(dir) == nil && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	f, err := os.CreateTemp(dir, ".spectro-*.part")
	if err != nil {
		return false // nor can a result be written there
	}
	_ = f.Close() // nothing was written
	defer os.Remove(f.Name())
	return input.Stat(filepath.Join(dir, strings.ToUpper(filepath.Base(f.Name())))) != nil
}
