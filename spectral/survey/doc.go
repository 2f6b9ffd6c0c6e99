// Package survey answers the first questions about a season of recordings: when
// each was made, when it was loud, and where the calls are.
//
//   - [StartInName] and [Place] put recordings on a clock, and [Overlaps] finds those that clash.
//   - A [Timeline] is the long-term spectral average of any number of them, on one time axis.
//   - A [Detector] finds events that stand above a running background.
//   - A [TableWriter] writes events for Raven or a spreadsheet.
//
// Times within a recording or a timeline are in seconds, and levels in dBFS, where
// a full-scale sine reads 0. Memory does not grow with the length of a recording.
package survey
