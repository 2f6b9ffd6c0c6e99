package console

import (
	"path/filepath"
	"slices"
	"strings"
)

// PipedCommand returns the command line with standard input in place of path.
func (c *Console) PipedCommand(path string) string {
	at := slices.Index(c.Args, path)
	if at < 0 { // it was found in a folder
		return c.Command + " " + Stdio
	}
	words := []string{"spectro"}
	for _, arg := range slices.Concat(c.Args[:at], []string{Stdio}, c.Args[at+1:]) {
		words = append(words, Quote(arg))
	}
	return strings.Join(words, " ")
}

// QuotePath makes a path one word of a shell command, and one that ffmpeg takes for a file.
func QuotePath(path string) string {
	if strings.HasPrefix(path, "-") || strings.Contains(path, ":") && !filepath.IsAbs(path) {
		path = "./" + path
	}
	return Quote(path)
}

// Quote makes s one word of a shell command.
func Quote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./_-+:="
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
