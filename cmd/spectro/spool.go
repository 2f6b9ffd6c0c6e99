package main

import "os"

// A spool is a temporary file, for a result that cannot be written until all of it is known.
type spool struct{ *os.File }

func newSpool() (*spool, error) {
	f, err := os.CreateTemp("", "spectro-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a broken pipe or a kill leaves it behind.
	_ = os.Remove(f.Name())
	return &spool{f}, nil
}

func (s *spool) discard() {
	_ = s.Close()
	_ = os.Remove(s.Name())
}
