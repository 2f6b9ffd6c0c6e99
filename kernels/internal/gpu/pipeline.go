//go:build cgo

package gpu

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

const (
	// maxPipelines and maxBindGroups bound what a device keeps between submits.
	maxPipelines  = 512
	maxBindGroups = 4096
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
	for _, dispatch := range dispatches {
		// Others get a turn between shaders.
		err := d.locked(ctx, func() error {
			defer d.dropEvicted()
			_, err := d.pipelineFor(ctx, dispatch.Shader)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pipelineFor returns a pipeline that is good until dropEvicted.
func (d *Device) pipelineFor(ctx context.Context, s *Shader) (*wgpu.ComputePipeline, error) {
	if p, ok := d.pipelines.Get(s.Source); ok {
		return p, nil
	}
	refusal, _ := d.refusals.Get(s.Source)
	if err := cmp.Or(ctx.Err(), refusal); err != nil {
		return nil, err
	}
	p, err := d.compile(s)
	if err != nil {
		return nil, d.refusals.Add(s.Source, fmt.Errorf("kernel %s %w: %w", s.Name, ErrCompile, err), 1)
	}
	return d.pipelines.Add(s.Source, p, 1), nil
}

func (d *Device) compile(s *Shader) (*wgpu.ComputePipeline, error) {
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
	return d.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{
		Layout:  l.pipeline,
		Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"},
	})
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
