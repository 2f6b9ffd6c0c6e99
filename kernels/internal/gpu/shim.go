//go:build cgo

package gpu

// The binding's own CreateInstance and RequestDevice pass uninitialised memory
// to C, and its MapAsync and OnSubmittedWorkDone leave C holding Go pointers that
// the collector may free. This file makes those four calls itself. The binding
// links the library; the declarations here follow its webgpu.h and wgpu.h.

/*
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { const void *next; uint32_t sType; } Chain;
typedef struct {
	Chain chain;
	uint32_t backends, flags, dx12Compiler, gles3MinorVersion;
	const char *dxilPath, *dxcPath;
} InstanceExtras;
typedef struct { const Chain *next; } InstanceDescriptor;
typedef void (*Callback)(uint32_t status, void *cell);

typedef struct {
	uint32_t textureAndGroupLimits[11], storageBuffers, storageTextures, uniformBuffers;
	uint64_t uniformBindingSize, storageBindingSize;
	uint32_t uniformAlignment, storageAlignment, vertexBuffers;
	uint64_t bufferSize;
	uint32_t renderLimits[6], workgroupStorageSize, invocations, sizeX, sizeY, sizeZ, workgroups;
} Limits;
typedef struct { const Chain *next; Limits limits; } RequiredLimits;
typedef struct {
	const Chain *next;
	const char *label;
	size_t featureCount;
	const uint32_t *features;
	const RequiredLimits *limits;
	const void *defaultQueue[2], *deviceLost[2], *uncapturedError[3];
} DeviceDescriptor;
typedef struct { void *device; char message[256]; } DeviceReply;
typedef void (*DeviceCallback)(uint32_t status, void *device, const char *message, void *reply);

extern void wgpuAdapterRequestDevice(void *adapter, const DeviceDescriptor *, DeviceCallback, void *reply);
extern void *wgpuCreateInstance(const InstanceDescriptor *);
extern void wgpuBufferMapAsync(void *buffer, uint32_t mode, size_t offset, size_t size, Callback, void *cell);
extern void wgpuQueueOnSubmittedWorkDone(void *queue, Callback, void *cell);

enum { instanceExtrasType = 0x00030006, cellPending = -1, cellSuccess = 0 };

static void *createInstance(uint32_t backends) {
	InstanceExtras extras = {.chain = {.sType = instanceExtrasType}, .backends = backends};
	InstanceDescriptor descriptor = {&extras.chain};
	return wgpuCreateInstance(&descriptor);
}

static void receiveDevice(uint32_t status, void *device, const char *message, void *to) {
	DeviceReply *reply = to;
	reply->device = status == 0 ? device : NULL;
	snprintf(reply->message, sizeof reply->message, "%s", message ? message : "the driver gave no reason");
}

// A limit of all ones keeps its default. So do wgpu's own limits, when they are not chained on.
static DeviceReply requestDevice(void *adapter, uint64_t bufferBytes, uint32_t workgroupBytes, uint32_t invocations, uint32_t bindings) {
	RequiredLimits required = {NULL};
	memset(&required.limits, 0xff, sizeof required.limits);
	required.limits.bufferSize = required.limits.storageBindingSize = bufferBytes;
	required.limits.workgroupStorageSize = workgroupBytes;
	required.limits.invocations = required.limits.sizeX = invocations;
	required.limits.storageBuffers = bindings;
	DeviceDescriptor descriptor = {.limits = &required};
	DeviceReply reply = {NULL};
	wgpuAdapterRequestDevice(adapter, &descriptor, receiveDevice, &reply);
	return reply;
}

static void report(uint32_t status, void *cell) { *(int32_t *)cell = (int32_t)status; }

static int32_t *newCell(void) {
	int32_t *cell = malloc(sizeof *cell);
	if (!cell) abort();
	*cell = cellPending;
	return cell;
}

static int32_t *mapAsync(void *buffer, uint32_t mode, size_t size) {
	int32_t *cell = newCell();
	wgpuBufferMapAsync(buffer, mode, 0, size, report, cell);
	return cell;
}

static int32_t *onWorkDone(void *queue) {
	int32_t *cell = newCell();
	wgpuQueueOnSubmittedWorkDone(queue, report, cell);
	return cell;
}
*/
import "C"

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// newInstance returns an instance without OpenGL, whose start-up can abort, or nil.
func newInstance() *wgpu.Instance {
	ref := C.createInstance(C.uint32_t(wgpu.InstanceBackendPrimary))
	if ref == nil {
		return nil
	}
	return adopt[wgpu.Instance](ref)
}

// requestDevice opens an adapter with the limits of want.
func requestDevice(adapter *wgpu.Adapter, want Adapter) (*wgpu.Device, error) {
	reply := C.requestDevice(handle(adapter),
		C.uint64_t(want.BufferBytes), C.uint32_t(want.WorkgroupBytes), C.uint32_t(want.Invocations), C.uint32_t(want.Bindings))
	if reply.device == nil {
		message := reply.message
		return nil, errors.New(C.GoString(&message[0]))
	}
	return adopt[wgpu.Device](reply.device), nil
}

// adopt returns the binding's value for a C object, which is its only field.
func adopt[T wgpu.Instance | wgpu.Device](ref unsafe.Pointer) *T {
	object := new(T)
	*(*unsafe.Pointer)(unsafe.Pointer(object)) = ref
	return object
}

// handle returns the C object behind one of the binding's values.
func handle[T wgpu.Adapter | wgpu.Buffer | wgpu.Queue](object *T) unsafe.Pointer {
	return reflect.ValueOf(object).Elem().FieldByName("ref").UnsafePointer()
}

// A cell is a word of C memory in which a callback leaves its status.
// Callbacks run only inside calls to the binding, so the lock covers cells too.
type cell struct{ status *C.int32_t }

func mapAsync(buffer *wgpu.Buffer, mode wgpu.MapMode, bytes int) cell {
	return cell{C.mapAsync(handle(buffer), C.uint32_t(mode), C.size_t(bytes))}
}

func onWorkDone(queue *wgpu.Queue) cell { return cell{C.onWorkDone(handle(queue))} }

// collect reports whether the callback has run, and if so frees the cell.
func (c cell) collect() (done, ok bool) {
	status := *c.status
	if status == C.cellPending {
		return false, false
	}
	C.free(unsafe.Pointer(c.status))
	return true, status == C.cellSuccess
}
