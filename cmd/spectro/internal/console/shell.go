package console

import (
	"path/filepath"
	"runtime"
	"strings"
)

// QuotePath makes a path one word of a shell command, and one that ffmpeg takes for a file.
func QuotePath(path string) string {
	if strings.HasPrefix(path, "-") || strings.Contains(path, ":") && !filepath.IsAbs(path) {
		path = "./" + path
	}
	return Quote(path)
}

// Quote makes s one word of a command for this system's shell.
func Quote(s string) string { return quoteFor(runtime.GOOS, s) }

func quoteFor(system, s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./_-+:="
	switch {
	case s != "" && strings.Trim(s, plain) == "":
		return s
	case system != "windows":
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	case s != "" && strings.Trim(s, plain+`\`) == "":
		return s
	case strings.ContainsAny(s, "$`%\"“”„"):
		// Only PowerShell can quote these, and it takes typographic quotes for plain ones.
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(s) + "'"
	}
	// Both cmd and PowerShell take double quotes. A backslash before the last would escape it.
	return `"` + s + s[len(strings.TrimRight(s, `\`)):] + `"`
}
