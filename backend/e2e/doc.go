// Package e2e tests the built programs from outside: against Dendrite, on an X server, with a GTK
// program that reports what reached it, and a stand-in for the MindRoom cloud.
package e2e
