//go:build !fftw

package main

import "log"

func table([]size) {
	log.Fatal("the comparison with FFTW needs -tags fftw; without it, name gonum or threads")
}

func doubleTable(sizes []size) { table(sizes) }
