//go:build cgo

package gpu

import (
	"errors"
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

// Submit queues a batch behind all earlier ones and returns a fence for its
// end. Whatever the result, the batch's staging buffers stay borrowed.
func (d *Device) Submit(b *Batch) (fence *Fence, err error) {
	err = d.locked(func() error {
		if err := d.prepareDispatches(b); err != nil {
			return err
		}
		// Submitting a buffer that is mapped, or about to be, aborts.
		for _, s := range [...]*Staging{b.From, b.To} {
			if s == nil {
				continue
			}
			if err := s.unmap(); err != nil {
				return err
			}
			defer s.remap()
		}
		if err := d.submit(func(e *wgpu.CommandEncoder) error { return d.record(e, b) }); err != nil {
			return err
		}
		fence = d.watch(onWorkDone(d.queue))
		if len(d.fences) > maxUnpolled {
			d.poll()
		}
		return nil
	})
	return fence, err
}

// submit records a fresh command buffer and submits it, if recording went well.
func (d *Device) submit(record func(*wgpu.CommandEncoder) error) error {
	encoder, err := d.device.CreateCommandEncoder(nil)
	if err != nil {
		return err
	}
	defer encoder.Release()
	if err := record(encoder); err != nil {
		return err
	}
	commands, err := encoder.Finish(nil)
	if err != nil {
		return err
	}
	defer commands.Release()
	d.queue.Submit(commands)
	return nil
}

func (d *Device) record(e *wgpu.CommandEncoder, b *Batch) error {
	if b.Clear.N > 0 {
		if err := e.ClearBuffer(d.arena, byteCount(b.Clear.Arena), byteCount(b.Clear.N)); err != nil {
			return err
		}
	}
	for _, m := range b.Uploads {
		if err := e.CopyBufferToBuffer(b.From.buffer, byteCount(m.Staging), d.arena, byteCount(m.Arena), byteCount(m.N)); err != nil {
			return err
		}
	}
	if err := d.recordPass(e, b.Dispatches); err != nil {
		return err
	}
	for _, m := range b.Downloads {
		if err := e.CopyBufferToBuffer(d.arena, byteCount(m.Arena), b.To.buffer, byteCount(m.Staging), byteCount(m.N)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Device) recordPass(e *wgpu.CommandEncoder, dispatches []Dispatch) error {
	if len(dispatches) == 0 {
		return nil
	}
	pass := e.BeginComputePass(nil)
	defer pass.Release()
	var current *Pipeline
	slot := make([]uint32, 1)
	for i, dispatch := range dispatches {
		if dispatch.Pipeline != current {
			current = dispatch.Pipeline
			pass.SetPipeline(current.pipeline)
		}
		slot[0] = uint32(byteCount(i * ParamWords))
		pass.SetBindGroup(0, d.group, slot)
		x, y := fold(dispatch.Groups)
		pass.DispatchWorkgroups(uint32(x), uint32(y), 1)
	}
	return pass.End()
}

// fold returns a grid of at least groups workgroups, with fewer than y to spare.
func fold(groups int) (x, y int) {
	y = max(1, (groups+maxGroups-1)/maxGroups)
	return (groups + y - 1) / y, y
}

// prepareDispatches checks a batch's pipelines, and readies its parameters and the bind group.
func (d *Device) prepareDispatches(b *Batch) error {
	if len(b.Params) != len(b.Dispatches)*ParamWords {
		return fmt.Errorf("%d words of parameters for %d dispatches", len(b.Params), len(b.Dispatches))
	}
	if len(b.Dispatches) == 0 {
		return nil
	}
	for _, dispatch := range b.Dispatches {
		if p := dispatch.Pipeline; p.device != d || p.pipeline == nil {
			return errors.New("a pipeline has been released or is another device's")
		}
	}
	if err := d.setParams(b.Params); err != nil || d.group != nil {
		return err
	}
	entries := make([]wgpu.BindGroupEntry, arenaBindings+1)
	for i := range entries {
		entries[i] = wgpu.BindGroupEntry{Binding: uint32(i), Buffer: d.arena, Size: byteCount(d.arenaLen)}
	}
	entries[arenaBindings].Buffer, entries[arenaBindings].Size = d.uniforms, byteCount(ParamWords)
	var err error
	d.group, err = d.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: d.groupLayout, Entries: entries})
	return err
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
		drop(&d.group)
		drop(&d.uniforms)
		d.uniforms, d.uniformWords = uniforms, words
	}
	if err := d.queue.WriteBuffer(d.uniforms, 0, wgpu.ToBytes(params)); err != nil {
		return err
	}
	d.params = append(d.params, params...)
	return nil
}
