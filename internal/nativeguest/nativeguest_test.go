package nativeguest_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/internal/nativeguest"
	"github.com/iceplan/iceplan/planner"
)

// A long conformance run makes a hundred thousand guests.
func TestAClosedRuntimesGuestsAreCollected(t *testing.T) {
	var guests []weak.Pointer[planner.Planner]
	newGuest := func() nativeguest.Guest {
		guest := planner.New(func(abi.Limits) {})
		guests = append(guests, weak.Make(guest))
		return guest
	}
	rt, err := host.New(nativeguest.With(t.Context(), newGuest), host.Options{})
	require.NoError(t, err)
	_, err = rt.OpenTable(t.Context(), "../../testdata/tables/sample")
	require.NoError(t, err)
	require.NoError(t, rt.Close())

	runtime.GC()
	require.NotEmpty(t, guests)
	for _, guest := range guests {
		require.True(t, guest.Value() == nil, "a guest is still reachable")
	}
}
