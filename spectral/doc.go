// Package spectral analyses and filters signals on a GPU or the CPU.
//
//   - Frames: the [STFT], its inverse and [GriffinLim]; the constant-Q transform
//     and chroma of a [CQT]; and the [Overview], which reduces a signal of any
//     length to the cells of a picture.
//   - Features for models: [Mel] bands and cepstral coefficients, those of
//     [Whisper] and [Kaldi], and on their frames [PCEN], [Deltas] and [CMVN].
//   - Spectra: [Welch] with its [PowerSpectrum], and [Cross].
//   - Filters: the [FIR]; for any taps the [Convolver], [Convolver2D] and, in an
//     audio callback, [LiveConvolver]; the [Resampler]; the [Analytic] signal; and
//     [ShiftFrequency].
//   - Measuring a system: a [Sweep] and its [Stimulus] give the [Impulse] response
//     and the [Distortion], and [NewResponse] the gain and phase. [Delay] finds the
//     lag of one pair of signals, and a [DelayEstimator] those of many.
//
// Where librosa or scipy.signal has the same operation, the results agree.
//
// Of the packages below this one, audio, wavio and npy read and write files,
// window has the windows, iir recursive filters, meter levels and loudness,
// survey timelines and events, and specplot pictures.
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
// The destination comes first, and may be nil if the call returns it. So that of
// Apply must have exactly the length that OutputLen gives, and lie apart from the
// source; a stream appends to its own, even over the chunk being pushed. Bad
// arguments are errors that name the value and what would be right.
//
// # Data
//
// Samples are float32, and a signal is one channel. Complex data is a split
// row: n reals, then n imaginaries. Time comes first, so a spectrogram is
// frames × bins. Silence gives zero or a stated floor, never NaN or −Inf.
// Samples must be finite: one that is not makes every result that depends on it
// meaningless.
package spectral
