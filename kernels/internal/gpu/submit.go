//go:build cgo

package gpu

import (
	"context"
	"fmt"
	"slices"

	"github.com/cogentcore/webgpu/wgpu"
)

const (
	// maxGroups is the most workgroups in one dimension.
	maxGroups = 65535
	// maxUnpolled keeps fences from piling up behind a caller that never waits.
	maxUnpolled = 256
)

// A step is what a dispatch is recorded with.
type step struct {
	pipeline *wgpu.ComputePipeline
	group    *wgpu.BindGroup
	groups   int
}

// Submit queues a batch behind all earlier ones and returns a fence for its
// end. Whatever the result, the batch's staging buffers stay borrowed.
func (d *Device) Submit(ctx context.Context, b *Batch) (fence *Fence, err error) {
	for fence == nil && err == nil {
		var ahead *Fence
		err = d.locked(ctx, func() (err error) {
			if ahead = d.blocker(); ahead == nil {
				fence, err = d.submit(ctx, b)
			}
			return err
		})
		if ahead != nil {
			err = d.Wait(ctx, ahead)
		}
	}
	return fence, err
}

// blocker returns the fence that a submit would wait for inside the driver,
// holding the lock and deaf to its context. Mesa's software adapter does that
// until the submit before has finished.
func (d *Device) blocker() *Fence {
	if !d.Adapter.Software || d.last == nil || d.last.done.Load() {
		return nil
	}
	return d.last
}

func (d *Device) submit(ctx context.Context, b *Batch) (*Fence, error) {
	defer d.dropEvicted()
	if err := d.checkTransfers(b); err != nil {
		return nil, err
	}
	if err := d.prepareDispatches(ctx, b); err != nil {
		return nil, err
	}
	for _, w := range b.Writes {
		// With the range checked, only a lack of memory for its copy makes this fail.
		if d.queue.WriteBuffer(w.To.Page.buffer, byteCount(w.To.Addr), wgpu.ToBytes(w.Data)) != nil {
			return nil, ErrOutOfMemory
		}
	}
	// Submitting a buffer that is mapped, or about to be, aborts.
	for _, s := range [...]*Staging{b.From, b.To} {
		if s == nil {
			continue
		}
		if err := s.unmap(); err != nil {
			return nil, err
		}
		defer s.remap()
	}
	repeated := d.previous.equals(b, d.steps)
	commands := d.previous.again
	if !repeated || commands == nil {
		d.previous.set(b, d.steps)
		var err error
		if commands, err = d.encode(b); err != nil {
			return nil, err
		}
	}
	d.previous.again = nil
	d.queue.Submit(commands)
	commands.Release()
	d.last = d.watch(onWorkDone(d.queue))
	if repeated {
		d.previous.again, _ = d.encode(b) // if it fails, the next submit finds out why
	}
	if len(d.fences) > maxUnpolled {
		d.poll()
	}
	return d.last, nil
}

func (d *Device) encode(b *Batch) (*wgpu.CommandBuffer, error) {
	encoder, err := d.device.CreateCommandEncoder(nil)
	if err != nil {
		return nil, err
	}
	defer encoder.Release()
	if err := d.record(encoder, b); err != nil {
		return nil, err
	}
	return encoder.Finish(nil)
}

func (d *Device) checkTransfers(b *Batch) (err error) {
	check := func(s Span) {
		if err == nil {
			err = d.check(s)
		}
	}
	for _, w := range b.Writes {
		check(Span{w.To.Page, w.To.Addr, len(w.Data)})
	}
	if b.Clear.N > 0 {
		check(b.Clear)
	}
	for _, moves := range [...][]Move{b.Uploads, b.Downloads} {
		for _, m := range moves {
			check(m.Span)
		}
	}
	return err
}

func (d *Device) record(e *wgpu.CommandEncoder, b *Batch) error {
	if b.Clear.N > 0 {
		if err := e.ClearBuffer(b.Clear.Page.buffer, byteCount(b.Clear.Addr), byteCount(b.Clear.N)); err != nil {
			return err
		}
	}
	for _, m := range b.Uploads {
		if err := e.CopyBufferToBuffer(b.From.buffer, byteCount(m.Staging), m.Page.buffer, byteCount(m.Addr), byteCount(m.N)); err != nil {
			return err
		}
	}
	if err := d.recordPass(e); err != nil {
		return err
	}
	for _, m := range b.Downloads {
		if err := e.CopyBufferToBuffer(m.Page.buffer, byteCount(m.Addr), b.To.buffer, byteCount(m.Staging), byteCount(m.N)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Device) recordPass(e *wgpu.CommandEncoder) error {
	if len(d.steps) == 0 {
		return nil
	}
	pass := e.BeginComputePass(nil)
	defer pass.Release()
	slot := make([]uint32, 1)
	for i, s := range d.steps {
		if i == 0 || s.pipeline != d.steps[i-1].pipeline {
			pass.SetPipeline(s.pipeline)
		}
		slot[0] = uint32(byteCount(i * ParamWords))
		pass.SetBindGroup(0, s.group, slot)
		x, y := fold(s.groups)
		pass.DispatchWorkgroups(uint32(x), uint32(y), 1)
	}
	return pass.End()
}

// fold returns a grid of at least groups workgroups, with fewer than y to spare.
func fold(groups int) (x, y int) {
	y = max(1, (groups+maxGroups-1)/maxGroups)
	return (groups + y - 1) / y, y
}

// prepareDispatches readies a batch's parameters, and fills d.steps.
func (d *Device) prepareDispatches(ctx context.Context, b *Batch) error {
	bindings := 0
	for _, dispatch := range b.Dispatches {
		bindings += dispatch.Shader.Bindings
	}
	if len(b.Params) != len(b.Dispatches)*ParamWords || len(b.Bindings) != bindings {
		return fmt.Errorf("%d words of parameters and %d bindings for %d dispatches", len(b.Params), len(b.Bindings), len(b.Dispatches))
	}
	if d.steps = d.steps[:0]; len(b.Dispatches) == 0 {
		return nil
	}
	if len(d.groups) > max(maxBindGroups, len(b.Dispatches)) {
		d.dropGroups()
	}
	if err := d.setParams(b.Params); err != nil {
		return err
	}
	spans := b.Bindings
	for i, dispatch := range b.Dispatches {
		pipeline, err := d.pipelineFor(ctx, dispatch.Shader, b.Dispatches[i+1:])
		if err != nil {
			return err
		}
		group, err := d.groupFor(spans[:dispatch.Shader.Bindings])
		if err != nil {
			return err
		}
		d.steps, spans = append(d.steps, step{pipeline, group, dispatch.Groups}), spans[dispatch.Shader.Bindings:]
	}
	return nil
}

// setParams fills the uniform buffer. One serves every submit, because a write
// lands after the submits before it; a repeated program needs no write at all.
func (d *Device) setParams(params []uint32) error {
	if slices.Equal(params, d.params) {
		return nil
	}
	d.params = d.params[:0]
	if len(params) > d.uniformWords {
		words := max(2*len(params), 256*ParamWords)
		uniforms, err := d.newBuffer(words, wgpu.BufferUsageUniform|wgpu.BufferUsageCopyDst)
		if err != nil {
			return err
		}
		d.dropGroups()
		drop(&d.uniforms)
		d.uniforms, d.uniformWords = uniforms, words
	}
	if d.queue.WriteBuffer(d.uniforms, 0, wgpu.ToBytes(params)) != nil {
		return ErrOutOfMemory
	}
	d.params = append(d.params, params...)
	return nil
}
