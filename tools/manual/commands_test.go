package manual

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spectro/spectro/tools/internal/product"
)

func TestMain(m *testing.M) { product.Main(m) }

var must = product.Must

// pages returns the README and the manual by their paths in the checkout.
func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob(filepath.Join(product.Root, "docs", "*.md"))
	must(t, err)
	texts := map[string]string{}
	for _, name := range append(names, filepath.Join(product.Root, "README.md"), filepath.Join(product.Root, "CHANGELOG.md")) {
		text, err := os.ReadFile(name)
		must(t, err)
		texts[strings.TrimPrefix(name, product.Root+"/")] = string(text)
	}
	return texts
}

var (
	// A command line is indented, starts with spectro, and may be continued.
	commandLine = regexp.MustCompile(`(?m)^ {2,4}(spectro (?:.*\\\n)*.*)$`)
	// The help's first page says what each example does, after two spaces.
	remark = regexp.MustCompile(`  +[a-z][^|;]*$`)
	// These take minutes, or are a line of usage.
	notRun = regexp.MustCompile(`^spectro (bench|devices --check)|\[flags\]|COMMAND`)
)

// run carries out the command lines of a text, in their order and in one folder.
func run(t *testing.T, text string) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "docs"), 0o755)) // where the manual's own pictures go
	for _, match := range commandLine.FindAllStringSubmatch(text, -1) {
		line := match[1]
		if notRun.MatchString(line) {
			continue
		}
		if !strings.ContainsAny(line, "#\\") {
			line = remark.ReplaceAllString(line, "")
		}
		provide(t, dir, line)
		if strings.HasPrefix(line, "spectro view") {
			startViewer(t, dir, line)
			continue
		}
		shell := exec.Command("bash", "-e", "-o", "pipefail", "-c", line)
		shell.Dir = dir
		if out, err := shell.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}

// startViewer requires the address, and then stops the server.
func startViewer(t *testing.T, dir, line string) {
	words := strings.Fields(strings.Split(line, "#")[0])
	server := exec.Command(words[0], append(words[1:], "--no-open", "--port", "0")...)
	server.Dir, server.Stderr = dir, os.Stderr
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	if address, _ := bufio.NewReader(stdout).ReadString('\n'); !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Errorf("%s printed %q", line, address)
	}
	_ = server.Process.Kill() // it may have failed
	_ = server.Wait()
}

func TestCommandsOfTheManual(t *testing.T) {
	for name, text := range pages(t) {
		if commandLine.MatchString(text) && name != "docs/performance.md" {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				run(t, text)
			})
		}
	}
}

func TestExamplesOfTheHelp(t *testing.T) {
	help := func(args ...string) string {
		out, err := exec.Command("spectro", append(args, "--help")...).Output()
		must(t, err)
		return string(out)
	}
	first := help()
	run(t, first)
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(first, -1)
	if len(commands) < 20 {
		t.Fatalf("the help lists %d commands", len(commands))
	}
	for _, command := range commands {
		t.Run(command[1], func(t *testing.T) {
			t.Parallel()
			run(t, help(command[1]))
		})
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\pL\d _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	anchors := map[string]bool{}
	for name, text := range texts {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
			anchors[fmt.Sprint(name, "#", anchor(heading[1]))] = true
		}
	}
	for name, text := range texts {
		if page, ok := strings.CutPrefix(name, "docs/"); ok && !strings.Contains(texts["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):# ]*)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			if _, err := os.Stat(filepath.Join(product.Root, target)); err != nil || link[2] != "" && !anchors[target+link[2]] {
				t.Errorf("%s links to %s%s, which is not there", name, link[1], link[2])
			}
		}
	}
}
