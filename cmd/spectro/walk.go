package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Extensions that are looked for in a folder, and those of audio that would have to be converted.
var (
	recordingExtensions = []string{"wav", "wave", "flac", "w64", "rf64", "bwf"}
	foreignExtensions   = []string{"mp3", "m4a", "aac", "ogg", "opus", "aif", "aiff", "wma", "caf", "webm", "wv"}
)

// A recording is a file to work on.
type recording struct {
	path string
	rel  string // its path below the folder that was named, or its base name
	err  error  // why path, a folder, gave no recordings
}

// recordings expands the folders among args, in lexical order. It leaves out
// hidden files and folders, and the subfolder skip, where the results go.
func (a *app) recordings(args []string, skip string) (found []recording, folders bool) {
	skipped := statPath(skip, nil)
	for _, arg := range args {
		if stat := statPath(arg, nil); stat == nil || !stat.IsDir() {
			found = append(found, recording{path: arg, rel: filepath.Base(arg)})
			continue
		}
		folders = true
		found = append(found, a.walk(arg, skipped)...)
	}
	return found, folders
}

func (a *app) walk(folder string, skip fs.FileInfo) (found []recording) {
	var foreign []string
	var visit func(rel string, above []fs.FileInfo)
	visit = func(rel string, above []fs.FileInfo) {
		entries, err := os.ReadDir(within(folder, rel))
		if err != nil {
			found = append(found, recording{within(folder, rel), rel, err})
		}
		for _, e := range entries {
			r := recording{rel: filepath.Join(rel, e.Name())}
			r.path = within(folder, r.rel)
			var stat fs.FileInfo
			if !e.Type().IsRegular() {
				stat = statPath(r.path, nil)
			}
			same := func(other fs.FileInfo) bool { return os.SameFile(stat, other) }
			switch ext := extension(r.rel); {
			case strings.HasPrefix(e.Name(), "."):
			case stat != nil && stat.IsDir():
				// A link may lead back to a folder above.
				if !same(skip) && !slices.ContainsFunc(above, same) {
					visit(r.rel, append(above, stat))
				}
			case stat != nil && !stat.Mode().IsRegular():
			case slices.Contains(recordingExtensions, ext):
				found = append(found, r)
			case slices.Contains(foreignExtensions, ext):
				foreign = append(foreign, r.path)
			}
		}
	}
	visit("", []fs.FileInfo{statPath(folder, nil)})
	if len(foreign) > 0 {
		a.warnf("%s: left out audio that is not WAV or FLAC, such as %s (%d in all)", folder, foreign[0], len(foreign))
	}
	if len(found) == 0 {
		return []recording{{folder, filepath.Base(folder), errors.New("the folder holds no WAV or FLAC files")}}
	}
	return found
}

// within joins without cleaning, which would change the meaning of ".." after a link.
func within(folder, rel string) string {
	if folder == "" {
		return rel
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(filepath.Separator)
	}
	return folder + rel
}

// openRecording opens r, or returns the reason that it stands for none.
func (a *app) openRecording(r recording, s selection) (*input, error) {
	if r.err != nil {
		return nil, about(r.path, r.err)
	}
	return a.open(r.path, s)
}
