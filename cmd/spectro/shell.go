package main

import (
	"path/filepath"
	"slices"
	"strings"
)

// pipedCommand returns the command line with standard input in place of path.
func (a *app) pipedCommand(path string) string {
	at := slices.Index(a.args, path)
	if at < 0 { // it was found in a folder
		return a.command + " " + stdio
	}
	words := []string{"spectro"}
	for _, arg := range slices.Concat(a.args[:at], []string{stdio}, a.args[at+1:]) {
		words = append(words, shellWord(arg))
	}
	return strings.Join(words, " ")
}

// shellQuote makes a path one word of a shell command, and one that ffmpeg takes for a file.
func shellQuote(path string) string {
	if strings.HasPrefix(path, "-") || strings.Contains(path, ":") && !filepath.IsAbs(path) {
		path = "./" + path
	}
	return shellWord(path)
}

func shellWord(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./_-+:="
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
