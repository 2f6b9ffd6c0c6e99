package kernels

// fuse records o as a single dispatch if it can, and reports whether it did.
func (o STFT) fuse(*gpuPlan) bool { return false }
