package kernels_test

import (
	"reflect"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// Every method, given zero arguments, returns. Those of a plan or a program return errors.
func TestZeroValuesDoNotPanic(t *testing.T) {
	for v, mustFail := range map[reflect.Value]bool{
		reflect.ValueOf(new(kernels.Program)): true, reflect.ValueOf((*kernels.Program)(nil)): true,
		reflect.ValueOf(new(fft.Plan)): true, reflect.ValueOf((*fft.Plan)(nil)): true,
		reflect.ValueOf(new(kernels.RoPETable)): true, reflect.ValueOf(new(kernels.Buffer)): false,
		reflect.ValueOf(new(kernels.Device)): false, reflect.ValueOf((*kernels.Device)(nil)): false,
		reflect.ValueOf(new(kernels.Bank)): false, reflect.ValueOf(new(kernels.Filter)): false,
	} {
		for i := range v.NumMethod() {
			method, name := v.Method(i), v.Type().Method(i).Name
			if kernels.OnlyForTests[name] {
				continue
			}
			var args []reflect.Value
			for in := range method.Type().Ins() {
				args = append(args, reflect.Zero(in))
			}
			call := method.Call
			if method.Type().IsVariadic() {
				call = method.CallSlice
			}
			for _, result := range call(args) {
				if result.Type() == reflect.TypeFor[kernels.Op]() {
					op, _ := reflect.TypeAssert[kernels.Op](result)
					wantError(t, devtest.CPU.Run(t.Context(), op), nil, "")
				} else if mustFail && result.Type() == reflect.TypeFor[error]() && result.IsNil() {
					t.Errorf("%v.%s gave no error", v.Type(), name)
				}
			}
		}
	}
}

func TestZeroOpsAreErrors(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		x, y := kernels.Wrap(make([]float32, 8)), kernels.Wrap(make([]float32, 8))
		for _, op := range append(kernels.ZeroOps(),
			kernels.Bands{Dst: y, Src: x, Bank: new(kernels.Bank)},
			kernels.Convolve{Dst: y, Src: x, Filter: new(kernels.Filter), N: 8, Len: 8},
			kernels.STFT{Dst: y, Src: x, Window: x, N: 8, Hop: 8, Frames: 1, Output: kernels.OutputPower, Bank: new(kernels.Bank)},
			kernels.Map{Dst: y, Expr: "x", Width: 8, Args: []kernels.Arg{{}}},
		) {
			if err := dev.Run(t.Context(), op); err == nil {
				t.Errorf("a zero %T gave no error", op)
			}
		}
	})
}
