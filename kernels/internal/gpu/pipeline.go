//go:build cgo

package gpu

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/cogentcore/webgpu/wgpu"
)

const (
	// maxPipelines and maxBindGroups bound what a device keeps between submits. A pipeline counts
	// once more for each pipelineText bytes of its WGSL. The driver holds its code in the
	// process's memory: in software some 3 MB for each count, so fewer are kept.
	maxPipelines, maxSoftwarePipelines = 512, 64
	pipelineText                       = 32 << 10
	maxBindGroups                      = 4096
	// maxBindings bounds Adapter.Bindings.
	maxBindings = 16
	// alignLen is the 256 bytes to which a binding is aligned.
	alignLen = 64
)

// A layout serves every shader with one number of bindings.
type layout struct {
	group    *wgpu.BindGroupLayout
	pipeline *wgpu.PipelineLayout
}

func (d *Device) layoutFor(bindings int) (*layout, error) {
	if bindings < 0 || bindings > d.Adapter.Bindings {
		return nil, fmt.Errorf("it has %d bindings; the limit is %d", bindings, d.Adapter.Bindings)
	}
	l := &d.layouts[bindings]
	if l.pipeline != nil {
		return l, nil
	}
	entries := make([]wgpu.BindGroupLayoutEntry, 1+bindings)
	for i := range entries {
		entries[i] = wgpu.BindGroupLayoutEntry{
			Binding: uint32(i), Visibility: wgpu.ShaderStageCompute,
			Buffer: wgpu.BufferBindingLayout{Type: wgpu.BufferBindingTypeStorage},
		}
	}
	entries[0].Buffer = wgpu.BufferBindingLayout{Type: wgpu.BufferBindingTypeUniform, HasDynamicOffset: true}
	var err error
	if l.group, err = d.device.CreateBindGroupLayout(&wgpu.BindGroupLayoutDescriptor{Entries: entries}); err != nil {
		return nil, err
	}
	l.pipeline, err = d.device.CreatePipelineLayout(&wgpu.PipelineLayoutDescriptor{BindGroupLayouts: []*wgpu.BindGroupLayout{l.group}})
	if err != nil {
		drop(&l.group)
	}
	return l, err
}

// Compile compiles the shaders of dispatches now, in place of at their first submit.
func (d *Device) Compile(ctx context.Context, dispatches []Dispatch) error {
	for i, dispatch := range dispatches {
		// Others get a turn between shaders.
		err := d.locked(ctx, func() error {
			defer d.dropEvicted()
			_, err := d.pipelineFor(ctx, dispatch.Shader, dispatches[i+1:])
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pipelineFor returns a pipeline that is good until dropEvicted. If it has to be
// compiled, so are some of those of the dispatches that follow, at the same time.
func (d *Device) pipelineFor(ctx context.Context, s *Shader, following []Dispatch) (*wgpu.ComputePipeline, error) {
	if p, ok := d.pipelines.Get(s.Source); ok {
		return p, nil
	}
	refusal, _ := d.refusals.Get(s.Source)
	if err := cmp.Or(ctx.Err(), refusal); err != nil {
		return nil, err
	}
	shaders := append([]*Shader{s}, d.uncompiled(following, s)...)
	pipelines, err := d.compile(shaders)
	if err != nil && len(shaders) > 1 { // it may have been another's
		shaders = shaders[:1]
		pipelines, err = d.compile(shaders)
	}
	if err != nil {
		return nil, d.refusals.Add(s.Source, fmt.Errorf("kernel %s %w: %w", s.Name, ErrCompile, err), 1)
	}
	for i, s := range slices.Backward(shaders) {
		d.pipelines.Add(s.Source, pipelines[i], 1+len(s.Source.Value())/pipelineText)
	}
	return pipelines[0], nil
}

// uncompiled returns a few different shaders of the next dispatches that have not been compiled, other than s.
func (d *Device) uncompiled(dispatches []Dispatch, s *Shader) (shaders []*Shader) {
	const most, lookAhead = 3, 16
	for _, dispatch := range dispatches[:min(len(dispatches), lookAhead)] {
		source := dispatch.Shader.Source
		_, compiled := d.pipelines.Get(source)
		listed := source == s.Source || slices.ContainsFunc(shaders, func(o *Shader) bool { return o.Source == source })
		if !compiled && !listed && len(shaders) < most {
			shaders = append(shaders, dispatch.Shader)
		}
	}
	return shaders
}

// compile compiles all the shaders or none. Nearly all the time goes into the driver's part,
// which they do side by side. That is the one place where calls of the binding overlap: an
// error may then reach the wrong call, but it always reaches one.
func (d *Device) compile(shaders []*Shader) ([]*wgpu.ComputePipeline, error) {
	descriptors := make([]wgpu.ComputePipelineDescriptor, len(shaders))
	for i, s := range shaders {
		source := s.Source.Value()
		if err := checkSource(source, d.Adapter.WorkgroupBytes); err != nil {
			return nil, err
		}
		l, err := d.layoutFor(s.Bindings)
		if err != nil {
			return nil, err
		}
		module, err := d.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{
			WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source},
		})
		if err != nil {
			return nil, err
		}
		defer module.Release()
		descriptors[i] = wgpu.ComputePipelineDescriptor{
			Layout:  l.pipeline,
			Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"},
		}
	}
	pipelines, errs := make([]*wgpu.ComputePipeline, len(shaders)), make([]error, len(shaders))
	var compiling sync.WaitGroup
	for i := range shaders {
		compiling.Go(func() { pipelines[i], errs[i] = d.device.CreateComputePipeline(&descriptors[i]) })
	}
	compiling.Wait()
	if err := cmp.Or(errs...); err != nil {
		for i := range pipelines {
			drop(&pipelines[i])
		}
		return nil, err
	}
	return pipelines, nil
}

// dropEvicted releases the pipelines that have left the cache. Work already submitted is unaffected.
func (d *Device) dropEvicted() {
	for _, p := range d.evicted {
		drop(&d.previous.again)
		p.Release()
	}
	d.evicted = nil
}

// Pipelines returns the number of compiled shaders that the device holds.
func (d *Device) Pipelines() int { return d.pipelines.Len() }

// LimitPipelines replaces maxPipelines, for tests.
func (d *Device) LimitPipelines(n int) { d.pipelines.Budget = n }

// groupFor returns a bind group of the parameters and spans, good until dropGroups.
func (d *Device) groupFor(spans []Span) (*wgpu.BindGroup, error) {
	var key [12 * maxBindings]byte
	for i, s := range spans {
		if s.Page != nil {
			binary.LittleEndian.PutUint32(key[12*i:], s.Page.id)
			binary.LittleEndian.PutUint32(key[12*i+4:], uint32(s.Addr))
			binary.LittleEndian.PutUint32(key[12*i+8:], uint32(s.N))
		}
	}
	if group := d.groups[string(key[:12*len(spans)])]; group != nil {
		return group, nil
	}
	entries := []wgpu.BindGroupEntry{{Buffer: d.uniforms, Size: byteCount(ParamWords)}}
	for i, s := range spans {
		if s.Page == nil {
			s = Span{d.spare, i * alignLen, alignLen}
		}
		if err := d.check(s); err != nil {
			return nil, err
		}
		entries = append(entries, wgpu.BindGroupEntry{
			Binding: uint32(1 + i), Buffer: s.Page.buffer, Offset: byteCount(s.Addr), Size: byteCount(s.N),
		})
	}
	group, err := d.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: d.layouts[len(spans)].group, Entries: entries})
	if err == nil {
		d.groups[string(key[:12*len(spans)])] = group
	}
	return group, err
}

func (d *Device) dropGroups() {
	drop(&d.previous.again)
	for _, group := range d.groups {
		group.Release()
	}
	clear(d.groups)
}
