package memory

import (
	"errors"
	"fmt"
)

// Package kernels exports these, and documents them.
var (
	ErrClosed    = errors.New("device is closed")
	ErrFreed     = errors.New("buffer has been freed")
	ErrArenaFull = errors.New("arena is full")
)

// ErrDeviceClosed is ErrClosed as a call on a device returns it.
var ErrDeviceClosed = fmt.Errorf("kernels: %w", ErrClosed)

var errAbsent = errors.New("buffer is missing (the zero Buffer)")

// NoRoom returns the ErrArenaFull of a request for n float32s, when used of limit are taken.
func NoRoom(n, used, limit int) error {
	return fmt.Errorf("kernels: %w: no room for %d float32s; the limit is %d bytes, of which %d are in use",
		ErrArenaFull, n, 4*limit, 4*used)
}
