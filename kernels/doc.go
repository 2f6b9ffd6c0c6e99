// Package kernels runs signal-processing and tensor operations on a GPU,
// through WebGPU, or on the CPU, behind one interface.
//
// A [Device] owns one arena of float32s, made of pages that come and go as needed. A [Buffer] is a span of that arena or
// of Go memory, and an [Op] is plain data that names its buffers and sizes.
// [Device.Run] runs ops in order; on a GPU they make one submit, so data stays
// on the device between them. [Device.Compile] does the planning once for work
// that repeats, and [Device.Stream] passes data of any size through the device
// in blocks. Packages fft and spectral make the ops for their plans, and are the
// easier way in to transforms and filters. [Map] and [Reduce] put your own
// formulas between them.
//
// These rules hold throughout:
//
//   - Lengths and offsets count float32s. Only limits are in bytes.
//   - A nil *Device is the CPU.
//   - Devices, buffers and programs are safe for concurrent use. As with Go
//     memory, runs that write the same span at once leave it unspecified.
//   - Every op is checked before any is run. A bad argument is an error, after
//     which the device still works; nothing is printed.
//   - What an op writes must not overlap its other buffers, unless its
//     documentation allows the two to be exactly the same span.
//
// The GPU back end needs cgo. Without it the package still builds, and [Open]
// finds no adapter. [Adapters] lists those there are, and [Device.SelfCheck]
// tests a driver. One failure is not an error: if the GPU itself is lost, as in
// a driver reset, the WebGPU library aborts the process.
package kernels
