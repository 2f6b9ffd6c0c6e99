package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const flagRecord = "../../.ci/api/flags.txt"

var update = flag.Bool("update", false, "rewrite the record of commands and flags")

// flagFacts returns a line for each thing that a script may rely on: a command, a
// flag, its short form, whether it takes a value, its default, and each choice.
func flagFacts(cmd *cobra.Command) []string {
	facts := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		fact := func(text string) { facts = append(facts, fmt.Sprintf("%s --%s%s", cmd.CommandPath(), f.Name, text)) }
		if f.NoOptDefVal != "" {
			fact("")
		} else {
			fact(" VALUE")
		}
		if f.Shorthand != "" {
			fact(" is -" + f.Shorthand)
		}
		if f.DefValue != "" && f.DefValue != "false" {
			fact(" defaults to " + f.DefValue)
		}
		if offer, ok := cmd.GetFlagCompletionFunc(f.Name); ok {
			words, _ := offer(cmd, nil, "")
			for _, word := range words {
				fact(" takes " + word)
			}
		}
	})
	for _, sub := range cmd.Commands() {
		facts = append(facts, flagFacts(sub)...)
	}
	return facts
}

// TestFlagRecord fails when a line of the record no longer holds. Additions pass;
// "go test ./cmd/spectro -run TestFlagRecord -update" records them.
func TestFlagRecord(t *testing.T) {
	facts := flagFacts(newRootCommand(newApp(nil, nil, nil)))
	if *update {
		must(t, os.WriteFile(flagRecord, []byte(strings.Join(facts, "\n")+"\n"), 0o666))
	}
	record, err := os.ReadFile(flagRecord)
	must(t, err)
	for line := range strings.Lines(string(record)) {
		if line = strings.TrimSpace(line); !slices.Contains(facts, line) {
			t.Errorf("scripts may rely on this, which no longer holds: %s", line)
		}
	}
}
