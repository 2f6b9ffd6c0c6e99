// Spectro draws spectrograms and spectra of recordings, and convolves, filters
// and resamples them, on the GPU or the CPU.
//
//	spectro speech.wav
//	spectro mel speech.wav -o mel.npy
//	spectro recordings/ --out-dir pictures
//
// Run "spectro --help" for the commands and their flags.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	a := newApp(os.Stdin, os.Stdout, os.Stderr)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		a.Outputs.Abandon()
		a.EraseProgress()
		dieBy(s)
	}()
	os.Exit(a.run(context.Background(), os.Args[1:]))
}

// dieBy ends the process as the signal would have, so that a shell loop around it stops too.
func dieBy(s os.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second) // delivery is not instant
	}
	os.Exit(exitFailed)
}
