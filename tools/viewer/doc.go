// Package viewer tests the page of "spectro view" in Chromium, as a user works it.
//
//	go -C tools test ./viewer
//	go -C tools test ./viewer -run '^$' -bench . -benchtime 1x
//
// With -shots FOLDER, each test leaves a screenshot there.
package viewer
