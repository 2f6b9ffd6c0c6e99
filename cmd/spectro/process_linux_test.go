package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// TestProcess is the command itself, when a test below starts it as a process of its own.
func TestProcess(t *testing.T) {
	line, ok := os.LookupEnv("SPECTRO_TEST_ARGS")
	if !ok {
		t.Skip("runs only as a child process")
	}
	if os.Getenv("SPECTRO_TEST_FULL_DISK") != "" {
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2000, Max: 2000}))
	}
	os.Args = strings.Fields("spectro " + line)
	if os.Getenv("SPECTRO_TEST_PEAK") == "" {
		main()
	}
	// The peak in a child's rusage would include its parent's.
	status := newApp(os.Stdin, os.Stdout, os.Stderr).run(t.Context(), os.Args[1:])
	_, peak, _ := strings.Cut(contents(t, "/proc/self/status"), "VmHWM:")
	fmt.Fprintln(os.Stderr, "peak", strings.Fields(peak)[0])
	os.Exit(status)
}

func process(t *testing.T, line string, env ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^TestProcess$")
	cmd.Env = append(append(os.Environ(), env...), "SPECTRO_TEST_ARGS="+line)
	return cmd
}

func TestASignalLeavesTheOldOutput(t *testing.T) {
	// A shell starts a background job with interrupts ignored. A handler keeps the child from inheriting that.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, os.Interrupt)
	defer signal.Stop(handled)
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Chdir(t.TempDir())
		must(t, os.WriteFile("out.wav", []byte("old"), 0o666))
		cmd := process(t, "resample --rate 8k - -o out.wav")
		stdin, err := cmd.StdinPipe()
		must(t, errors.Join(err, cmd.Start()))
		// A pipe holds little, so once it has taken four blocks the first is written.
		_, err = stdin.Write(wavBytes(t, 8000, make([]float32, 4*input.DefaultBlock)))
		must(t, errors.Join(err, cmd.Process.Signal(s)))
		err = cmd.Wait()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != s || contents(t, "out.wav") != "old" {
			t.Errorf("%v: ended with %v, and the output has %d bytes", s, err, len(contents(t, "out.wav")))
		}
		// After a kill, a file system without unnamed files keeps a hidden one.
		if s != syscall.SIGKILL {
			holdsOnly(t, ".", "out.wav")
		}
	}
}

func TestAFullDiskLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8000, tone(8000, 8000, 440, 0.5))
	for out, line := range map[string]string{"b.png": "a.wav", "b.npy": "a.wav", "b.csv": "psd a.wav", "b.wav": "resample --rate 4k a.wav"} {
		cmd := process(t, line+" -o "+out, "SPECTRO_TEST_FULL_DISK=1")
		messages, err := cmd.CombinedOutput()
		outcome{cmd.ProcessState.ExitCode(), "", string(messages)}.says(t, exitFailed, "spectro: "+out+": file too large")
		if err == nil {
			t.Errorf("%s succeeded", line)
		}
		holdsOnly(t, ".", "a.wav")
	}
}

func TestRedirectedInputIsNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "a.wav")
	f, err := os.Open("a.wav")
	must(t, err)
	defer f.Close()
	var stderr strings.Builder
	status := newApp(f, nil, &stderr).run(t.Context(), strings.Fields("resample --rate 4k - -o a.wav"))
	outcome{status, "", stderr.String()}.says(t, exitUsage, "never overwritten")
}

func TestRedirectedAudioHasItsLengthUnlessAppended(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "a.wav")
	runLine(t, "resample --rate 8k a.wav -o file.wav").succeeds(t)
	for mode, want := range map[int]string{os.O_TRUNC: contents(t, "file.wav"), os.O_APPEND: runLine(t, "resample --rate 8k a.wav -o -").succeeds(t)} {
		f, err := os.OpenFile(filepath.Join(t.TempDir(), "b.wav"), os.O_WRONLY|os.O_CREATE|mode, 0o666)
		must(t, err)
		cmd := process(t, "resample --rate 8k a.wav -o -")
		cmd.Stdout = f
		must(t, errors.Join(cmd.Run(), f.Close()))
		if got := contents(t, f.Name()); got != want {
			t.Errorf("mode %#x: the file starts with %q, want %q", mode, got[:min(len(got), 96)], want[:96])
		}
	}
}

func TestADescriptorIsAppendedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "a.wav")
	must(t, os.WriteFile("log", []byte("old\n"), 0o666))
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	cmd := process(t, "psd a.wav --format csv -o /dev/fd/3")
	cmd.ExtraFiles = []*os.File{log}
	must(t, errors.Join(cmd.Run(), log.Close()))
	if got := contents(t, "log"); !strings.HasPrefix(got, "old\nfrequency,") {
		t.Errorf("the log starts with %.30q", got)
	}
}

// Each task of an array runs the example with a spectro that only prints its arguments.
func TestSlurmExamplesCoverTheArchiveOrRefuse(t *testing.T) {
	examples, err := filepath.Abs("../../examples/slurm")
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("spectro", []byte("#!/bin/sh\necho \"$@\"\n"), 0o777))
	for _, script := range []string{"spectrograms.sbatch", "survey.sbatch"} {
		for array, want := range map[string]string{"0 0 7 1 8": "--shard 1/8", "7 1 7 2 4": "--shard 4/4", "2 1 7 1 3": "uneven gaps"} {
			cmd := exec.CommandContext(t.Context(), "sh", filepath.Join(examples, script), "in", "out")
			cmd.Env = []string{"PATH=.:" + os.Getenv("PATH")}
			for i, name := range []string{"ID", "MIN", "MAX", "STEP", "COUNT"} {
				cmd.Env = append(cmd.Env, "SLURM_ARRAY_TASK_"+name+"="+strings.Fields(array)[i])
			}
			if said, _ := cmd.CombinedOutput(); !strings.Contains(string(said), want) {
				t.Errorf("%s as task %s: got %q, want %q", script, array, said, want)
			}
		}
	}
}
