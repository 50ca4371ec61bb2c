// Package module holds the built iceplan.wasm, which `make wasm` rebuilds.
package module

import _ "embed"

// Wasm is the guest module. It must not be modified.
//
//go:embed iceplan.wasm
var Wasm []byte
