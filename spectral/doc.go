// Package spectral analyses and filters signals on a GPU or the CPU.
//
// For analysis there are the [STFT] with its inverse and [GriffinLim], [Mel]
// bands and cepstral coefficients, [Whisper]'s input features, the spectra of
// [Welch] and [Cross], and the [Analytic] signal. They agree with librosa and
// scipy.signal. An [Overview] reduces a signal of any length to the cells of a
// picture.
//
// For models there are also [Kaldi]'s filter banks, the constant-Q transform and
// chroma of a [CQT], and [PCEN], [Deltas] and [CMVN], which work on frames.
//
// For filtering there are [Convolver], [Convolver2D] and, for an audio
// callback, [LiveConvolver], with taps from [DesignFIR]; the [FIR], which
// suits a recording's ends; and the [Resampler].
// A [Sweep] and its [Stimulus], [NewResponse] and [Delay] measure a system.
//
// # Plans
//
// Each operation is a plan, made once from a device and a configuration whose
// zero fields mean the defaults. A nil device is the CPU. Plans are immutable
// and safe for concurrent use, and need no Close. Only their constructors make
// plans and streams: the methods of a zero value return errors. A plan's
// operation has several forms, which give the same result:
//
//   - Apply, or Forward and Inverse, works on slices of any length, which it
//     sends through the device in blocks. The Context form can be cancelled.
//   - The Op form returns a [kernels.Op] on buffers, so that several steps run
//     with their data staying on the device.
//   - The Batch forms take many clips of unequal length at once, and give for
//     each what it would give alone.
//   - NewStream returns a stream, to which a signal is pushed in chunks of any
//     size, in constant memory. A stream is for one goroutine. [Chain] joins streams.
//
// The destination comes first. It must have exactly the length that OutputLen
// gives, and lie apart from the source; but a stream appends to it, even over
// the chunk being pushed. Bad arguments are errors that name the value and what
// would be right.
//
// # Data
//
// Samples are float32, and a signal is one channel. Complex data is a split
// row: n reals, then n imaginaries. Time comes first, so a spectrogram is
// frames × bins. Silence gives zero or a stated floor, never NaN or −Inf.
// Samples must be finite: one that is not makes every result that depends on it
// meaningless.
package spectral
