package main

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func decodeDevices(t *testing.T, text string) (devices []deviceReport) {
	t.Helper()
	for line := range strings.Lines(text) {
		var d deviceReport
		must(t, json.Unmarshal([]byte(line), &d))
		devices = append(devices, d)
	}
	return devices
}

func TestDevicesListsTheGPUsAndThenTheCPU(t *testing.T) {
	adapters, noGPU := kernels.Adapters()
	listed := spectro(t, "devices", "--json")
	devices := decodeDevices(t, listed.stdout)
	if cpu := devices[len(devices)-1]; len(devices) != len(adapters)+1 || cpu.Device != "cpu" || cpu.Threads < 1 {
		t.Errorf("listed %+v", devices)
	}
	if noGPU != nil {
		listed.says(t, exitDone, "no GPU")
		spectro(t, "devices", "--check").says(t, exitFailed, "nothing to check")
	} else if text := spectro(t, "devices").succeeds(t); !strings.HasPrefix(text, "gpu  "+adapters[0].Name) {
		t.Errorf("printed %q", text)
	}
	spectro(t, "devices", "extra").says(t, exitUsage, "unexpected argument")
}

func TestDevicesChecksTheGPU(t *testing.T) {
	devtest.SharedGPU(t)
	checks := decodeDevices(t, spectro(t, "devices", "--check", "--adapter", "0", "--json").succeeds(t))[0].Checks
	if len(checks) == 0 {
		t.Fatal("nothing was checked")
	}
	for _, c := range checks {
		if !c.OK || c.Error == nil || *c.Error > c.Limit {
			t.Errorf("got %+v", c)
		}
	}
}

func TestAdapterChoosesTheGPU(t *testing.T) {
	name := devtest.SharedGPU(t).Info().Name
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 8000, devtest.Noise(1, 4000))
	psd := func(flags ...string) []string {
		return append([]string{"psd", "in.wav", "--nfft", "64", "-o", "out.csv"}, flags...)
	}
	spectro(t, psd("-v", "--adapter", strings.ToLower(name[:5]))...).says(t, exitDone, "running on the GPU ("+name)
	spectro(t, psd("--adapter", "99")...).says(t, exitFailed, "0 ("+name)
	spectro(t, psd("--adapter", "0", "--device", "cpu")...).says(t, exitUsage, "--device cpu")
	spectro(t, "devices", "--adapter", "0").says(t, exitUsage, "--check")
}

func TestDevicesReportsAFailedCheck(t *testing.T) {
	d := deviceReport{Checks: reportChecks([]kernels.CheckResult{
		{Name: "FFT", RelErr: 1.5e-7, Limit: 2e-6},
		{Name: "STFT", RelErr: math.Inf(1), Limit: 2e-6, Err: errors.New("kernels: no result")},
	})}
	line, err := json.Marshal(d)
	must(t, err)
	text := strings.Join(strings.Fields(d.text()), " ")
	if !strings.HasSuffix(text, "ok FFT 1.5e-07 FAILED STFT no result") || !strings.Contains(string(line), `"ok":false,"error":null`) {
		t.Errorf("got %s and %s", text, line)
	}
}
