//go:build cgo

package gpu

// The binding's own CreateInstance passes uninitialised memory to C, and its
// MapAsync and OnSubmittedWorkDone leave C holding Go pointers that the
// collector may free. This file makes those three calls itself. The binding
// links the library; the declarations here follow its webgpu.h and wgpu.h.

/*
#include <stdint.h>
#include <stdlib.h>

typedef struct { const void *next; uint32_t sType; } Chain;
typedef struct {
	Chain chain;
	uint32_t backends, flags, dx12Compiler, gles3MinorVersion;
	const char *dxilPath, *dxcPath;
} InstanceExtras;
typedef struct { const Chain *next; } InstanceDescriptor;
typedef void (*Callback)(uint32_t status, void *cell);

extern void *wgpuCreateInstance(const InstanceDescriptor *);
extern void wgpuBufferMapAsync(void *buffer, uint32_t mode, size_t offset, size_t size, Callback, void *cell);
extern void wgpuQueueOnSubmittedWorkDone(void *queue, Callback, void *cell);

enum { instanceExtrasType = 0x00030006, cellPending = -1, cellSuccess = 0 };

static void *createInstance(uint32_t backends) {
	InstanceExtras extras = {.chain = {.sType = instanceExtrasType}, .backends = backends};
	InstanceDescriptor descriptor = {&extras.chain};
	return wgpuCreateInstance(&descriptor);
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
	instance := new(wgpu.Instance)
	*(*unsafe.Pointer)(unsafe.Pointer(instance)) = ref // its only field
	return instance
}

// handle returns the C object behind one of the binding's values.
func handle[T wgpu.Buffer | wgpu.Queue](object *T) unsafe.Pointer {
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
