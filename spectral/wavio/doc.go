// Package wavio reads and writes WAV and FLAC. Package audio opens these and every other format.
//
// [ReadFile] and [WriteFile] handle a whole recording in one call. [Reader] and
// [Writer] stream one of any length, through files or pipes, in constant memory.
//
// Samples are float32, one slice a channel, with full scale at ±1: integers
// are divided by 2^(bits−1), and floats are taken as they are. A frame is one
// sample of every channel.
//
// The reader takes RIFF, RIFX, RF64, BW64 and Wave64 files that hold integers of
// up to 32 bits, floats, A-law, mu-law, or IMA or Microsoft ADPCM, and FLAC.
// It goes by content, never by a file's name, and gives the samples as they are
// stored: [Metadata] reports a recorder's conventions. What it can recover from,
// such as a recording cut short, it reads and reports as a [Warning].
// Anything else is an error that wraps [ErrUnsupported] or [ErrInvalid].
package wavio
