// Package manual tests the README, the manual and the help: it runs their command
// lines on made-up recordings, runs their Go, and follows their links.
package manual
