package kernels

// overlapSave lowers a convolution that has work to do. If it is circular,
// Start is 0 and Len is N.
func (o Convolve) overlapSave(g *gpuPlan) error { return o.directOnGPU(g) }
