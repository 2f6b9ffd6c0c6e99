package survey

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
)

// heldBytes is how much a store keeps in memory.
var heldBytes = 4 << 20

// A store keeps rows of one length, as little-endian float32s: the first in memory,
// and the others in a temporary file. The zero store is empty.
type store struct {
	held    [][]byte
	file    *os.File
	rows    int
	scratch []byte
}

// add appends a row and returns its index.
func (s *store) add(row []float32) (index int, err error) {
	s.scratch = s.scratch[:0]
	for _, v := range row {
		s.scratch = binary.LittleEndian.AppendUint32(s.scratch, math.Float32bits(v))
	}
	if s.rows*len(s.scratch) < heldBytes {
		s.held = append(s.held, slices.Clone(s.scratch))
	} else if err = s.open(); err == nil {
		_, err = s.file.WriteAt(s.scratch, s.offset(s.rows))
	}
	if err != nil {
		return 0, fmt.Errorf("survey: keeping the timeline's columns: %w", err)
	}
	s.rows++
	return s.rows - 1, nil
}

func (s *store) open() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "spectro-*"); err == nil {
			_ = os.Remove(s.file.Name()) // where an open file can be removed, not even a kill leaves it behind
		}
	}
	return err
}

func (s *store) offset(index int) int64 { return int64(index-len(s.held)) * int64(len(s.scratch)) }

// bytes returns a row as it is stored, in a slice that lasts until the next call.
func (s *store) bytes(index int) ([]byte, error) {
	if index < len(s.held) {
		return s.held[index], nil
	}
	if _, err := s.file.ReadAt(s.scratch, s.offset(index)); err != nil {
		return nil, fmt.Errorf("survey: reading back the timeline's columns: %w", err)
	}
	return s.scratch, nil
}

func (s *store) read(dst []float32, index int) error {
	b, err := s.bytes(index)
	if err == nil {
		decodeRow(dst, b)
	}
	return err
}

func decodeRow(dst []float32, b []byte) {
	for i := range dst {
		dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(b[4*i:]))
	}
}

func (s *store) close() (err error) {
	if s.file != nil {
		err = s.file.Close()
		_ = os.Remove(s.file.Name()) // on most systems it is gone already
	}
	*s = store{}
	return err
}
