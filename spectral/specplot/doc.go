// Package specplot draws spectrograms and spectra as PNG, SVG or PDF.
//
// A [Spectrogram] shows one [spectral.Grid] for each channel, with axes, a
// colour bar and, on request, the waveform. A [Chart] shows curves against
// frequency. Both are plain values: fill in the fields and call Encode, from
// any number of goroutines.
//
// Sizes are in pixels. An SVG has the same size in CSS pixels, and a PDF is
// laid out at 96 pixels an inch. No side may exceed [MaxSide], nor the whole
// picture [MaxPixels].
//
// Titles, captions and labels are plain text, never markup. Control
// characters and invalid UTF-8 are shown as Go escapes such as \x1b. The built-in
// font has the Latin, Greek and Cyrillic scripts, and an installed one draws
// Chinese, Japanese and Korean. PNG and PDF show what those lack as escapes too,
// though a PDF still yields it to search and copy; SVG leaves it to the viewer's
// fonts. A line too long for the picture loses its middle to an ellipsis; a
// caption of items parted by " · " first loses its last items.
package specplot
