package input

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
)

// Extensions that are looked for in a folder, and those of audio that would have to be converted.
var (
	recordingExtensions = []string{"wav", "wave", "flac", "w64", "rf64", "bwf"}
	foreignExtensions   = []string{"mp3", "m4a", "aac", "ogg", "opus", "aif", "aiff", "wma", "caf", "webm", "wv"}
)

// A Recording is a file to work on.
type Recording struct {
	Path string
	Rel  string // its path below the folder that was named, or its base name
	Err  error  // why Path, a folder, gave no recordings
}

// Find expands the folders among args, in lexical order. It leaves out
// hidden files and folders, and the subfolder skip, where the results go.
func Find(con *console.Console, args []string, skip string) (found []Recording, folders bool) {
	skipped := Stat(skip)
	for _, arg := range args {
		if stat := Stat(arg); stat == nil || !stat.IsDir() {
			found = append(found, Recording{Path: arg, Rel: filepath.Base(arg)})
			continue
		}
		folders = true
		found = append(found, walk(con, arg, skipped)...)
	}
	return found, folders
}

func walk(con *console.Console, folder string, skip fs.FileInfo) (found []Recording) {
	var foreign []string
	var visit func(rel string, above []fs.FileInfo)
	visit = func(rel string, above []fs.FileInfo) {
		entries, err := os.ReadDir(Within(folder, rel))
		if err != nil {
			found = append(found, Recording{Within(folder, rel), rel, err})
		}
		for _, e := range entries {
			r := Recording{Rel: filepath.Join(rel, e.Name())}
			r.Path = Within(folder, r.Rel)
			var stat fs.FileInfo
			if !e.Type().IsRegular() {
				stat = Stat(r.Path)
			}
			same := func(other fs.FileInfo) bool { return os.SameFile(stat, other) }
			switch ext := Extension(r.Rel); {
			case strings.HasPrefix(e.Name(), "."):
			case stat != nil && stat.IsDir():
				// A link may lead back to a folder above.
				if !same(skip) && !slices.ContainsFunc(above, same) {
					visit(r.Rel, append(above, stat))
				}
			case stat != nil && !stat.Mode().IsRegular():
			case slices.Contains(recordingExtensions, ext):
				found = append(found, r)
			case slices.Contains(foreignExtensions, ext):
				foreign = append(foreign, r.Path)
			}
		}
	}
	visit("", []fs.FileInfo{Stat(folder)})
	if len(foreign) > 0 {
		con.Warnf("%s: left out audio that is not WAV or FLAC, such as %s (%d in all)", folder, foreign[0], len(foreign))
	}
	if len(found) == 0 {
		return []Recording{{folder, filepath.Base(folder), errors.New("the folder holds no WAV or FLAC files")}}
	}
	return found
}

// Within joins without cleaning, which would change the meaning of ".." after a link.
func Within(folder, rel string) string {
	if folder == "" {
		return rel
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(filepath.Separator)
	}
	return folder + rel
}

// Open opens r, or returns the reason that it stands for none.
func (r Recording) Open(con *console.Console, s Selection) (*Input, error) {
	if r.Err != nil {
		return nil, console.About(r.Path, r.Err)
	}
	return Open(con, r.Path, s)
}

// Paths returns the path of each recording.
func Paths(found []Recording) []string {
	paths := make([]string, len(found))
	for i, r := range found {
		paths[i] = r.Path
	}
	return paths
}

// Extension returns that of a path in lower case, without its dot.
func Extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// Stat describes the file at path. It returns nil if there is none, and for "-".
func Stat(path string) fs.FileInfo {
	if stat, err := os.Stat(path); err == nil && path != console.Stdio {
		return stat
	}
	return nil
}
