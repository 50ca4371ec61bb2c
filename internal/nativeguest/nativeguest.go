// Package nativeguest lets the planner's tests run its source behind the Go
// host, in place of the built module. There is no sandbox then: no memory cap,
// and a panic is the test's own.
package nativeguest

import (
	"context"

	"github.com/iceplan/iceplan/abi"
)

// Guest is the exports of docs/abi.md, as Go methods.
type Guest interface {
	Input(size int) []byte
	Start(abi.Operation) []byte
	Resume() []byte
}

type key struct{}

// With returns a context with which host.New gives a runtime of such guests.
func With(ctx context.Context, newGuest func() Guest) context.Context {
	return context.WithValue(ctx, key{}, newGuest)
}

// From returns the function that was given to [With], or nil.
func From(ctx context.Context) func() Guest {
	newGuest, _ := ctx.Value(key{}).(func() Guest)
	return newGuest
}

// Exchange gives a message to an export, and returns the step.
func Exchange(guest Guest, export string, message []byte) []byte {
	copy(guest.Input(len(message)), message)
	if export == "resume" {
		return guest.Resume()
	}
	return guest.Start(abi.Operation(export))
}

// Close ends the guest's coroutine, which would keep all its memory alive.
func Close(guest Guest) {
	Exchange(guest, "", nil)       // An unknown operation abandons the one under way, and fails at once.
	Exchange(guest, "resume", nil) // A coroutine returns only after its last step is answered.
}
