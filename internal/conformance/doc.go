// Package conformance compares the wasm module with Java Iceberg. It holds only
// tests: testdata/README.md describes their cases and how to run them.
package conformance
