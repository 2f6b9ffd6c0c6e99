//go:build cgo

package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// open returns a device with an arena of n float32s.
func open(t *testing.T, n int) *Device {
	t.Helper()
	d, err := Open(Options{AllowSoftware: true})
	if err != nil && os.Getenv("SPECTRO_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	must(t, err)
	t.Cleanup(d.Close)
	must(t, d.Grow(n, 0))
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(ctx context.Context, d *Device, addr, n int) (x []float32, err error) {
	s, err := d.Borrow(ctx, Down, n, 2)
	if err != nil {
		return nil, err
	}
	defer s.Return()
	if _, err := d.Submit(&Batch{To: s, Downloads: []Move{{Arena: addr, N: n}}}); err != nil {
		return nil, err
	}
	err = s.Use(ctx, func(memory []float32) { x = slices.Clone(memory[:n]) })
	return x, err
}

// counter adds 1 to arena[p.x + i] in each workgroup i below p.y.
const counter = `
@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: vec4u;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let i = wid.x + wid.y * groups.x;
    if i < p.y { arena[p.x + i] += 1.0; }
}`

// counting returns a batch that runs counter over each span.
func counting(p *Pipeline, spans ...Span) *Batch {
	b := &Batch{Params: make([]uint32, len(spans)*ParamWords)}
	for i, s := range spans {
		b.Dispatches = append(b.Dispatches, Dispatch{p, s.N})
		b.Params[i*ParamWords], b.Params[i*ParamWords+1] = uint32(s.Arena), uint32(s.N)
	}
	return b
}

// stillWorks checks that d can compile, run and read back.
func stillWorks(t *testing.T, d *Device) {
	t.Helper()
	p, err := d.Compile(counter)
	must(t, err)
	defer p.Release()
	b := counting(p, Span{1, 2}, Span{2, 2})
	b.Clear = Span{0, 5}
	_, err = d.Submit(b)
	must(t, err)
	got, err := read(t.Context(), d, 0, 5)
	must(t, err)
	if want := []float32{0, 1, 2, 1, 0}; !slices.Equal(got, want) {
		t.Fatalf("the arena holds %v; want %v", got, want)
	}
}

func TestBindingHasTheLayoutThatTheShimAssumes(t *testing.T) {
	instance := reflect.TypeFor[wgpu.Instance]()
	if instance.NumField() != 1 || instance.Field(0).Type.Kind() != reflect.Pointer || instance.Size() != unsafe.Sizeof(uintptr(0)) {
		t.Error("Instance is not a single pointer")
	}
	for _, object := range []reflect.Type{reflect.TypeFor[wgpu.Buffer](), reflect.TypeFor[wgpu.Queue]()} {
		if field, ok := object.FieldByName("ref"); !ok || field.Type.Kind() != reflect.Pointer {
			t.Errorf("%v has no pointer named ref", object)
		}
	}
}

func TestWantedLimitsAvoidTheBindingsTraps(t *testing.T) {
	nvidia := wgpu.Limits{
		MaxBufferSize: math.MaxUint64, MaxStorageBufferBindingSize: 1 << 32, MaxPushConstantSize: 0xdead,
		MaxComputeWorkgroupStorageSize: 48 << 10,
	}
	want := wantedLimits(nvidia, false)
	if want.MaxBufferSize != 1<<31 || want.MaxStorageBufferBindingSize != 1<<31 || want.MaxComputeWorkgroupStorageSize != 48<<10 {
		t.Errorf("the limits are not the adapter's, clamped to 2 GiB: %+v", want)
	}
	if want.MaxPushConstantSize != wgpu.DefaultLimits().MaxPushConstantSize {
		t.Error("the push constant limit was passed on")
	}
}

func TestAdaptersHaveNames(t *testing.T) {
	d := open(t, 64)
	for range 5 { // the binding's own instances abort from the second on
		adapters, err := Adapters()
		must(t, err)
		if a := adapters[0]; a != d.Adapter || a.Name == "" || strings.HasPrefix(a.Name, "0x") || a.API == "" {
			t.Fatalf("the first adapter is %+v, and the device's %+v", a, d.Adapter)
		}
	}
}

func TestBadKernelsAreErrors(t *testing.T) {
	d := open(t, 64)
	for name, source := range map[string]string{
		"empty":            "",
		"not UTF-8":        counter + "// \xff",
		"NUL":              "\x00" + counter,
		"not WGSL":         "int main() {}",
		"no entry point":   strings.Replace(counter, "fn main", "fn other", 1),
		"huge workgroup":   strings.Replace(counter, "size(1)", "size(65536)", 1),
		"unknown binding":  strings.Replace(counter, "binding(4)", "binding(9)", 1),
		"read-only arena":  strings.Replace(counter, "read_write", "read", 1),
		"workgroup memory": counter + "\nvar<workgroup> big: array<f32, 1000000>;",
	} {
		if _, err := d.Compile(source); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	stillWorks(t, d)
}

func TestBadBatchesAreErrors(t *testing.T) {
	d := open(t, 64)
	released, err := d.Compile(counter)
	must(t, err)
	released.Release()
	released.Release()
	foreign, err := open(t, 64).Compile(counter)
	must(t, err)
	up, err := d.Borrow(t.Context(), Up, 1, 2)
	must(t, err)
	down, err := d.Borrow(t.Context(), Down, 1, 2)
	must(t, err)
	returned, err := d.Borrow(t.Context(), Down, 1, 2)
	must(t, err)
	returned.Return()

	for name, b := range map[string]*Batch{
		"released pipeline":     counting(released, Span{0, 1}),
		"foreign pipeline":      counting(foreign, Span{0, 1}),
		"no parameters":         {Dispatches: []Dispatch{{released, 1}}},
		"clear past the end":    {Clear: Span{60, 5}},
		"upload past the end":   {From: up, Uploads: []Move{{Arena: 60, N: 5}}},
		"download past the end": {To: down, Downloads: []Move{{Arena: 60, N: 5}}},
		"returned staging":      {To: returned, Downloads: []Move{{N: 1}}},
	} {
		if _, err := d.Submit(b); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if d.Write(60, make([]float32, 5)) == nil {
		t.Error("a write past the end gave no error")
	}
	if d.Grow(d.Adapter.ArenaBytes/4+64, 0) == nil {
		t.Error("growing past the limit gave no error")
	}
	if returned.Use(t.Context(), func([]float32) {}) == nil {
		t.Error("a returned staging buffer could be used")
	}
	stillWorks(t, d)
}

// Submitting a buffer whose mapping is pending would abort the process.
func TestStagingCannotBeSubmittedTwiceWithoutWaiting(t *testing.T) {
	d := open(t, 64)
	s, err := d.Borrow(t.Context(), Down, 1, 2)
	must(t, err)
	b := &Batch{To: s, Downloads: []Move{{N: 1}}}
	_, err = d.Submit(b)
	must(t, err)
	if _, err := d.Submit(b); err == nil {
		t.Error("no error")
	}
	stillWorks(t, d)
}

func TestClosedDeviceRefusesEverything(t *testing.T) {
	d := open(t, 64)
	p, err := d.Compile(counter)
	must(t, err)
	s, err := d.Borrow(t.Context(), Up, 1, 2)
	must(t, err)
	fence, err := d.Submit(counting(p, Span{0, 64}))
	must(t, err)
	d.Close()
	d.Close()
	must(t, d.Wait(t.Context(), fence)) // Close waited for it

	_, compileErr := d.Compile(counter)
	_, submitErr := d.Submit(counting(p, Span{0, 1}))
	_, borrowErr := d.Borrow(t.Context(), Up, 1, 2)
	for i, err := range []error{
		compileErr, submitErr, borrowErr, d.Grow(128, 0), d.Write(0, []float32{1}), s.Use(t.Context(), func([]float32) {}),
	} {
		if !errors.Is(err, ErrClosed) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	p.Release()
	s.Return()
}

func TestLargeGridsFold(t *testing.T) {
	for _, groups := range []int{0, 1, maxGroups, maxGroups + 1, 2*maxGroups + 1, math.MaxInt32} {
		if x, y := fold(groups); x > maxGroups || y > maxGroups || x*y < groups || x*y >= groups+y {
			t.Errorf("%d workgroups fold to %d × %d", groups, x, y)
		}
	}
	const n = 2*maxGroups + 1
	d := open(t, n+1)
	p, err := d.Compile(counter)
	must(t, err)
	_, err = d.Submit(counting(p, Span{0, n}))
	must(t, err)
	got, err := read(t.Context(), d, 0, n+1)
	must(t, err)
	if !slices.Equal(got, append(slices.Repeat([]float32{1}, n), 0)) {
		t.Error("some workgroup did not run exactly once")
	}
}

// A kernel's writes far into a new arena must survive both lazy zeroing and
// growth, and a long batch outgrows the first uniform buffer.
func TestWritesSurviveGrowth(t *testing.T) {
	const n, passes = 1 << 20, 1000
	d := open(t, n)
	p, err := d.Compile(counter)
	must(t, err)
	for _, count := range []int{1, passes} {
		_, err = d.Submit(counting(p, slices.Repeat([]Span{{n - 1, 1}}, count)...))
		must(t, err)
	}
	must(t, d.Grow(2*n, n))
	got, err := read(t.Context(), d, n-2, 3)
	must(t, err)
	if want := []float32{0, passes + 1, 0}; !slices.Equal(got, want) {
		t.Errorf("the arena holds %v; want %v", got, want)
	}
}

func TestNothingPilesUp(t *testing.T) {
	d := open(t, 64)
	for range 4 * maxUnpolled {
		_, err := d.Submit(&Batch{Clear: Span{0, 1}})
		must(t, err)
	}
	if d.Adapter.Software && len(d.fences) > 2*maxUnpolled { // a real GPU may lag by any number
		t.Errorf("%d fences are pending", len(d.fences))
	}
	for range 20 {
		_, err := read(t.Context(), d, 0, 64)
		must(t, err)
	}
	if len(d.stagings) != 1 || len(d.fences) != 0 {
		t.Errorf("%d staging buffers and %d fences remain; want 1 and 0", len(d.stagings), len(d.fences))
	}
}

// The binding's own MapAsync dies within some hundred reads like these.
func TestStressReadsUnderGarbageCollection(t *testing.T) {
	d := open(t, 64)
	ctx, stop := context.WithCancel(t.Context())
	var collector sync.WaitGroup
	defer collector.Wait()
	defer stop()
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})
	for i := range 500 {
		must(t, d.Write(0, []float32{float32(i)}))
		got, err := read(ctx, d, 0, 1)
		must(t, err)
		if got[0] != float32(i) {
			t.Fatalf("read %d gave %v", i, got[0])
		}
	}
}

// The binding's error scopes are one stack for all threads.
func TestConcurrentCallsGetTheirOwnErrors(t *testing.T) {
	d := open(t, 64)
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for range 2000 {
				bad := g%2 == 1
				if err := d.Write(64*(g%2), []float32{1}); (err != nil) != bad {
					t.Error(cmp.Or(err, fmt.Errorf("goroutine %d lost its error", g)))
					return
				}
			}
		})
	}
	wg.Wait()
}
