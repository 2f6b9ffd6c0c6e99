package main

import "sync"

// A planCache lets the files of an archive share plans. The zero value is ready to use.
type planCache[K comparable, P any] struct{ plans sync.Map }

// get returns the plan for key, such as a sample rate, building it only the first time.
func (c *planCache[K, P]) get(key K, build func() (P, error)) (P, error) {
	once, _ := c.plans.LoadOrStore(key, sync.OnceValues(build))
	return once.(func() (P, error))()
}
