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
	"unique"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

func best([]Adapter) ([]int, error) { return []int{0}, nil }

// open returns a device with a page of n float32s.
func open(t *testing.T, n int) (*Device, *Page) {
	t.Helper()
	d, err := Open(best, false)
	if err != nil && os.Getenv("SPECTRO_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	must(t, err)
	t.Cleanup(d.Close)
	page := d.NewPage(n)
	must(t, d.Commit(t.Context(), []Span{{Page: page}}))
	return d, page
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(ctx context.Context, d *Device, from Span) (x []float32, err error) {
	s, err := d.Borrow(ctx, Down, from.N, 2)
	if err != nil {
		return nil, err
	}
	defer s.Return()
	if _, err := d.Submit(ctx, &Batch{To: s, Downloads: []Move{{Span: from}}}); err != nil {
		return nil, err
	}
	err = s.Use(ctx, func(memory []float32) { x = slices.Clone(memory[:from.N]) })
	return x, err
}

// counter adds 1 to data[p.x + i] in each workgroup i below p.y.
const counter = `
@group(0) @binding(0) var<uniform> p: vec4u;
@group(0) @binding(1) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let i = wid.x + wid.y * groups.x;
    if i < p.y { data[p.x + i] += 1.0; }
}`

func shader(source string) *Shader {
	return &Shader{Name: "test", Source: unique.Make(source), Bindings: 1}
}

// counting returns a batch that runs counter over each span.
func counting(spans ...Span) *Batch {
	b := &Batch{Params: make([]uint32, len(spans)*ParamWords)}
	for i, s := range spans {
		skip := s.Addr % alignLen
		b.Dispatches = append(b.Dispatches, Dispatch{shader(counter), s.N})
		b.Bindings = append(b.Bindings, Span{s.Page, s.Addr - skip, skip + s.N})
		b.Params[i*ParamWords], b.Params[i*ParamWords+1] = uint32(skip), uint32(s.N)
	}
	return b
}

// stillWorks checks that d can compile, run and read back.
func stillWorks(t *testing.T, d *Device, page *Page) {
	t.Helper()
	b := counting(Span{page, 1, 2}, Span{page, 2, 2})
	b.Clear = Span{page, 0, 5}
	_, err := d.Submit(t.Context(), b)
	must(t, err)
	got, err := read(t.Context(), d, b.Clear)
	must(t, err)
	if want := []float32{0, 1, 2, 1, 0}; !slices.Equal(got, want) {
		t.Fatalf("the page holds %v; want %v", got, want)
	}
}

func TestBindingHasTheLayoutThatTheShimAssumes(t *testing.T) {
	for _, object := range []reflect.Type{reflect.TypeFor[wgpu.Instance](), reflect.TypeFor[wgpu.Device]()} {
		if object.NumField() != 1 || object.Field(0).Type.Kind() != reflect.Pointer || object.Size() != unsafe.Sizeof(uintptr(0)) {
			t.Errorf("%v is not a single pointer", object)
		}
	}
	for _, object := range []reflect.Type{reflect.TypeFor[wgpu.Adapter](), reflect.TypeFor[wgpu.Buffer](), reflect.TypeFor[wgpu.Queue]()} {
		if field, ok := object.FieldByName("ref"); !ok || field.Type.Kind() != reflect.Pointer {
			t.Errorf("%v has no pointer named ref", object)
		}
	}
}

func TestLimitsAvoidThePlatformsTraps(t *testing.T) {
	limits := wgpu.Limits{
		MaxBufferSize: math.MaxUint64, MaxStorageBufferBindingSize: 1 << 32, MaxStorageBuffersPerShaderStage: 1 << 20,
		MaxComputeInvocationsPerWorkgroup: 1024, MaxComputeWorkgroupSizeX: 1024,
	}
	if a := describe(wgpu.AdapterInfo{BackendType: wgpu.BackendTypeVulkan}, limits); a.BufferBytes != 1<<31 || a.Bindings != maxBindings || a.Invocations != 1024 {
		t.Errorf("NVIDIA's limits give %+v", a)
	}
	if a := describe(wgpu.AdapterInfo{BackendType: wgpu.BackendTypeMetal}, limits); a.Invocations != 256 {
		t.Errorf("Metal gets workgroups of %d", a.Invocations)
	}
}

func TestAdaptersHaveNames(t *testing.T) {
	d, _ := open(t, 64)
	for range 5 { // the binding's own instances abort from the second on
		adapters, err := Adapters()
		must(t, err)
		if a := adapters[0]; a != d.Adapter || a.Name == "" || strings.HasPrefix(a.Name, "0x") || a.API == "" {
			t.Fatalf("the first adapter is %+v, and the device's %+v", a, d.Adapter)
		}
	}
}

func TestBadKernelsAreErrors(t *testing.T) {
	d, page := open(t, 64)
	for name, source := range map[string]string{
		"empty":            "",
		"not UTF-8":        counter + "// \xff",
		"NUL":              "\x00" + counter,
		"not WGSL":         "int main() {}",
		"no entry point":   strings.Replace(counter, "fn main", "fn other", 1),
		"huge workgroup":   strings.Replace(counter, "size(1)", "size(65536)", 1),
		"unknown binding":  strings.Replace(counter, "binding(1)", "binding(9)", 1),
		"read-only data":   strings.Replace(counter, "read_write", "read", 1),
		"workgroup memory": counter + "\nvar<workgroup> big: array<f32, 1000000>;",
	} {
		if err := d.Compile(t.Context(), []Dispatch{{Shader: shader(source)}}); !errors.Is(err, ErrCompile) {
			t.Errorf("%s: %v", name, err)
		}
	}
	stillWorks(t, d, page)
}

func TestBadBatchesAreErrors(t *testing.T) {
	d, page := open(t, 64)
	released := d.NewPage(64)
	must(t, d.Commit(t.Context(), []Span{{Page: released}}))
	released.Release()
	released.Release()
	d.TryTrim()
	_, foreign := open(t, 64)
	past := Span{page, 60, 5}
	up, err := d.Borrow(t.Context(), Up, 1, 2)
	must(t, err)
	down, err := d.Borrow(t.Context(), Down, 1, 2)
	must(t, err)
	returned, err := d.Borrow(t.Context(), Down, 1, 2)
	must(t, err)
	returned.Return()

	for name, b := range map[string]*Batch{
		"released page":         counting(Span{released, 0, 1}),
		"uncommitted page":      counting(Span{d.NewPage(64), 0, 1}),
		"foreign page":          counting(Span{foreign, 0, 1}),
		"empty binding":         counting(Span{page, 0, 0}),
		"binding past the end":  counting(past),
		"no parameters":         {Dispatches: []Dispatch{{shader(counter), 1}}},
		"clear past the end":    {Clear: past},
		"write past the end":    {Writes: []Write{{past, make([]float32, 5)}}},
		"upload past the end":   {From: up, Uploads: []Move{{Span: past}}},
		"download past the end": {To: down, Downloads: []Move{{Span: past}}},
		"returned staging":      {To: returned, Downloads: []Move{{Span: Span{page, 0, 1}}}},
	} {
		if _, err := d.Submit(t.Context(), b); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if d.Commit(t.Context(), []Span{{Page: d.NewPage(d.Adapter.BufferBytes/4 + 64)}}) == nil {
		t.Error("a page past the limit gave no error")
	}
	if returned.Use(t.Context(), func([]float32) {}) == nil {
		t.Error("a returned staging buffer could be used")
	}
	stillWorks(t, d, page)
}

// Submitting a buffer whose mapping is pending would abort the process.
func TestStagingCannotBeSubmittedTwiceWithoutWaiting(t *testing.T) {
	d, page := open(t, 64)
	s, err := d.Borrow(t.Context(), Down, 1, 2)
	must(t, err)
	d.Adapter.Software = false // or Submit waits for the first
	b := &Batch{To: s, Downloads: []Move{{Span: Span{page, 0, 1}}}}
	_, err = d.Submit(t.Context(), b)
	must(t, err)
	if _, err := d.Submit(t.Context(), b); err == nil {
		t.Error("no error")
	}
	stillWorks(t, d, page)
}

func TestClosedDeviceRefusesEverything(t *testing.T) {
	d, page := open(t, 64)
	s, err := d.Borrow(t.Context(), Up, 1, 2)
	must(t, err)
	fence, err := d.Submit(t.Context(), counting(Span{page, 0, 64}))
	must(t, err)
	d.Close()
	d.Close()
	must(t, d.Wait(t.Context(), fence)) // Close waited for it

	compileErr := d.Compile(t.Context(), []Dispatch{{Shader: shader(counter)}})
	_, submitErr := d.Submit(t.Context(), counting(Span{page, 0, 1}))
	_, borrowErr := d.Borrow(t.Context(), Up, 1, 2)
	for i, err := range []error{
		compileErr, submitErr, borrowErr, d.Commit(t.Context(), []Span{{Page: d.NewPage(1)}}), s.Use(t.Context(), func([]float32) {}),
	} {
		if !errors.Is(err, ErrClosed) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	page.Release()
	s.Return()
}

// From its third submit on, a batch runs commands that were recorded ahead.
func TestRepeatedBatches(t *testing.T) {
	d, page := open(t, 8)
	want := make([]float32, 8)
	repeat := func(s Span) {
		for range 4 {
			_, err := d.Submit(t.Context(), counting(s))
			must(t, err)
			for i := s.Addr; i < s.Addr+s.N && s.Page == page; i++ {
				want[i]++
			}
		}
		if d.previous.again == nil {
			t.Error("nothing was recorded ahead")
		}
	}
	other := d.NewPage(8)
	must(t, d.Commit(t.Context(), []Span{{Page: other}}))
	for _, s := range []Span{{page, 0, 4}, {page, 1, 3}, {page, 1, 5}, {other, 1, 5}} {
		repeat(s)
	}
	other.Release()
	if d.TryTrim(); d.previous.again != nil {
		t.Error("recorded commands keep a released page alive")
	}
	repeat(Span{page, 1, 5})
	for range 4 {
		if got, err := read(t.Context(), d, Span{page, 0, 8}); err != nil || !slices.Equal(got, want) {
			t.Fatalf("the page holds %v, %v; want %v", got, err, want)
		}
	}
}

// Whatever outlives its device inside wgpu makes the next device abort.
func TestDevicesCloseCleanlyInAnyState(t *testing.T) {
	for name, batches := range map[string]func(*Page) []*Batch{
		"a kernel that does not compile": func(page *Page) []*Batch {
			b := counting(Span{page, 0, 1})
			b.Dispatches[0].Shader = shader(strings.Replace(counter, "fn main", "fn other", 1))
			return []*Batch{b}
		},
		"a refused binding": func(page *Page) []*Batch {
			b := counting(Span{page, 0, 1})
			b.Bindings[0].Addr = 1
			return []*Batch{b}
		},
		"commands recorded ahead": func(page *Page) []*Batch { return slices.Repeat([]*Batch{counting(Span{page, 0, 1})}, 4) },
	} {
		t.Run(name, func(t *testing.T) {
			d, page := open(t, 64)
			for _, b := range batches(page) {
				_, _ = d.Submit(t.Context(), b) // most are meant to fail
			}
			_, err := d.Borrow(t.Context(), Down, 1, 2)
			must(t, err)
			d.Close()
			d, page = open(t, 64)
			stillWorks(t, d, page)
		})
	}
}

func TestLargeGridsFold(t *testing.T) {
	for _, groups := range []int{0, 1, maxGroups, maxGroups + 1, 2*maxGroups + 1, math.MaxInt32} {
		if x, y := fold(groups); x > maxGroups || y > maxGroups || x*y < groups || x*y >= groups+y {
			t.Errorf("%d workgroups fold to %d × %d", groups, x, y)
		}
	}
	const n = 2*maxGroups + 1
	d, page := open(t, n+1)
	_, err := d.Submit(t.Context(), counting(Span{page, 0, n}))
	must(t, err)
	got, err := read(t.Context(), d, Span{page, 0, n + 1})
	must(t, err)
	if !slices.Equal(got, append(slices.Repeat([]float32{1}, n), 0)) {
		t.Error("some workgroup did not run exactly once")
	}
}

// A kernel's writes far into a new page must survive lazy zeroing. The long
// batch outgrows the first uniform buffer, and the cache of bind groups.
func TestWritesSurvive(t *testing.T) {
	const n, passes = 1 << 20, maxBindGroups + 2
	d, page := open(t, n)
	spans := make([]Span, passes)
	for i := range spans {
		spans[i] = Span{page, n - 1 - i, 1}
	}
	for _, count := range []int{1, passes, 1} {
		_, err := d.Submit(t.Context(), counting(spans[:count]...))
		must(t, err)
	}
	got, err := read(t.Context(), d, Span{page, n - passes - 1, passes + 1})
	must(t, err)
	if want := slices.Concat([]float32{0}, slices.Repeat([]float32{1}, passes-1), []float32{3}); !slices.Equal(got, want) || len(d.groups) != 1 {
		t.Errorf("the page holds the wrong values, or %d bind groups remain", len(d.groups))
	}
}

func TestNothingPilesUp(t *testing.T) {
	d, page := open(t, 64)
	for range 4 * maxUnpolled {
		_, err := d.Submit(t.Context(), &Batch{Clear: Span{page, 0, 1}})
		must(t, err)
	}
	if d.Adapter.Software && len(d.fences) > 2*maxUnpolled { // a real GPU may lag by any number
		t.Errorf("%d fences are pending", len(d.fences))
	}
	for range 20 {
		_, err := read(t.Context(), d, Span{page, 0, 64})
		must(t, err)
	}
	if len(d.stagings) != 1 || len(d.fences) != 0 {
		t.Errorf("%d staging buffers and %d fences remain; want 1 and 0", len(d.stagings), len(d.fences))
	}
}

// The binding's own MapAsync dies within some hundred reads like these.
func TestStressReadsUnderGarbageCollection(t *testing.T) {
	d, page := open(t, 64)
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
		_, err := d.Submit(t.Context(), &Batch{Writes: []Write{{Span{Page: page}, []float32{float32(i)}}}})
		must(t, err)
		got, err := read(ctx, d, Span{page, 0, 1})
		must(t, err)
		if got[0] != float32(i) {
			t.Fatalf("read %d gave %v", i, got[0])
		}
	}
}

// The binding's error scopes are one stack for all threads.
func TestConcurrentCallsGetTheirOwnErrors(t *testing.T) {
	d, page := open(t, 64)
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for range 200 {
				bad := g%2 == 1 // a binding that is not aligned
				if _, err := d.Submit(t.Context(), &Batch{Clear: Span{page, 0, 1}, Dispatches: []Dispatch{{shader(counter), 1}}, Params: make([]uint32, ParamWords), Bindings: []Span{{page, g % 2, 1}}}); (err != nil) != bad {
					t.Error(cmp.Or(err, fmt.Errorf("goroutine %d lost its error", g)))
					return
				}
			}
		})
	}
	wg.Wait()
}
