package kernels_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// inChild reports whether this is a process of the test's own. If not, it runs
// the test in one with env added, and requires it to pass and print nothing else.
func inChild(t *testing.T, env ...string) bool {
	t.Helper()
	if os.Getenv("SPECTRO_TEST_CHILD") != "" {
		return true
	}
	devtest.SharedGPU(t) // skips if there is none
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), append(env, "SPECTRO_TEST_CHILD=1", "SPECTRO_REQUIRE_GPU=1")...)
	out, err := child.CombinedOutput()
	if text, _, _ := strings.Cut(string(out), "coverage:"); err != nil || text != "PASS\n" {
		t.Errorf("%v; the process printed:\n%s", err, out)
	}
	return false
}

func TestLibraryPrintsNothing(t *testing.T) {
	if !inChild(t, "XDG_RUNTIME_DIR=") {
		return
	}
	must(t, os.Unsetenv("XDG_RUNTIME_DIR")) // Mesa complains of this
	before := len(os.Environ())
	_, err := kernels.Adapters()
	must(t, err)
	dev := devtest.GPU(t, kernels.Config{})
	wantError(t, dev.Run(t.Context(), kernels.RawKernel{Source: "not WGSL", Groups: 1, Data: kernels.Wrap([]float32{0})}), nil, "kernel raw")
	stillWorks(t, dev)
	if len(os.Environ()) != before {
		t.Error("the environment has changed")
	}
}

func TestWithoutADriver(t *testing.T) {
	none := t.TempDir() + "/none.json"
	if !inChild(t, "VK_ICD_FILENAMES="+none, "VK_DRIVER_FILES="+none, "__EGL_VENDOR_LIBRARY_FILENAMES="+none) {
		return
	}
	_, err := kernels.Open(kernels.Config{Backend: kernels.GPU})
	wantError(t, err, kernels.ErrNoGPU, "mesa-vulkan-drivers")
	_, err = kernels.Adapters()
	wantError(t, err, kernels.ErrNoGPU, "libvulkan1")
	dev := devtest.Open(t, kernels.Config{})
	if got := dev.Info().Backend; got != kernels.CPU {
		t.Errorf("Auto chose %v", got)
	}
	stillWorks(t, dev)
}

// A software adapter's memory is the process's, so capping that provokes the driver's refusal.
func TestDriverOutOfMemory(t *testing.T) {
	if !devtest.SharedGPU(t).Info().Software {
		t.Skip("needs a software adapter")
	}
	if !inChild(t) {
		return
	}
	dev := devtest.GPU(t, kernels.Config{})
	stillWorks(t, dev)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_AS, &limit))
	size, _ := processBytes(t)
	must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: uint64(size + 48<<20), Max: limit.Max}))
	_, err := dev.Alloc(dev.Info().BufferLimit / 4 * 7 / 8)
	must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &limit))
	if !errors.Is(err, kernels.ErrArenaFull) {
		t.Errorf("got %v; want ErrArenaFull", err)
	}
	stillWorks(t, dev)
}

// processBytes returns the process's address space and resident memory, the driver's included.
func processBytes(t *testing.T) (size, resident int) {
	t.Helper()
	debug.FreeOSMemory()
	text, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	_, err = fmt.Sscan(string(text), &size, &resident)
	must(t, err)
	return size * os.Getpagesize(), resident * os.Getpagesize()
}

func residentMB(t *testing.T) float64 {
	t.Helper()
	_, resident := processBytes(t)
	return float64(resident) / 1e6
}
