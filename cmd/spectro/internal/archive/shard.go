package archive

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
)

// A shard is part k of n, counted from 1. The zero shard is the whole.
type shard struct{ k, n uint64 }

func parseShard(s string) (shard, error) {
	before, after, _ := strings.Cut(s, "/")
	k, errK := strconv.ParseUint(strings.TrimSpace(before), 10, 63)
	n, errN := strconv.ParseUint(strings.TrimSpace(after), 10, 63)
	if errK != nil || errN != nil || k < 1 || k > n {
		return shard{}, errors.New("want K/N with K from 1 to N, such as 2/8")
	}
	return shard{k, n}, nil
}

// holds reports whether the shard has the file at rel. The answer is the same on
// every system, wherever the archive is mounted and whatever else is in it.
func (s shard) holds(rel string) bool {
	if s.n == 0 {
		return true
	}
	sum := sha256.Sum256([]byte(filepath.ToSlash(rel)))
	return binary.BigEndian.Uint64(sum[:])%s.n == s.k-1
}
