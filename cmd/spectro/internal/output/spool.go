package output

import "os"

// A Spool is a temporary file, for a result that cannot be written until all of it is known.
type Spool struct{ *os.File }

// NewSpool makes an empty spool. The caller discards it.
func NewSpool() (*Spool, error) {
	f, err := os.CreateTemp("", "spectro-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a broken pipe or a kill leaves it behind.
	_ = os.Remove(f.Name())
	return &Spool{f}, nil
}

// Discard closes and removes the file.
func (s *Spool) Discard() {
	_ = s.Close()
	_ = os.Remove(s.Name())
}
