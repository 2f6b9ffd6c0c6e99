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

// onSoftware opens Mesa's software adapter, whose memory is the process's.
func onSoftware(t *testing.T) *kernels.Device {
	t.Helper()
	dev, err := kernels.Open(kernels.Config{Backend: kernels.GPU, Adapter: "llvmpipe"})
	if errors.Is(err, kernels.ErrNoGPU) {
		t.Skip(err)
	}
	must(t, err)
	t.Cleanup(func() { must(t, dev.Close()) })
	return dev
}

func TestFreeAndCloseReleaseMemory(t *testing.T) {
	const n, mb = 1 << 24, 4 << 24 / 1e6
	check := func(t *testing.T, dev *kernels.Device) {
		t.Helper()
		a, b := alloc(t, dev, n), alloc(t, dev, n)
		devtest.Run(t, dev, kernels.Copy{Dst: a, Src: b}, kernels.Copy{Dst: b, Src: a})
		for i, release := range []func() error{a.Free, dev.Close} {
			before := residentMB(t)
			if must(t, release()); before-residentMB(t) < 0.8*mb {
				t.Errorf("release %d of %.0f MB took resident memory from %.0f to %.0f", i, mb, before, residentMB(t))
			}
		}
		wantError(t, errors.Join(a.Err(), b.Err()), kernels.ErrClosed, "") // both were still referred to
	}
	t.Run("cpu", func(t *testing.T) { check(t, devtest.Open(t, kernels.Config{Backend: kernels.CPU})) })
	t.Run("gpu", func(t *testing.T) { check(t, onSoftware(t)) })
}

// Capping the process's memory provokes the driver's refusal.
func TestDriverOutOfMemory(t *testing.T) {
	dev := onSoftware(t)
	if !inChild(t) {
		return
	}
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
