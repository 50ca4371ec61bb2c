// Package host plans scans of Apache Iceberg tables and rewrites their
// manifests, by running the iceplan WebAssembly module in a sandbox.
//
//	rt, err := host.New(ctx, host.Options{})
//	...
//	defer rt.Close()
//	table, err := rt.OpenTable(ctx, "warehouse/db/events")
//	...
//	for task, err := range table.NewScan().Filter(host.Where("id > 100")).PlanFiles(ctx) {
//		...
//	}
//
// Scans and rewrites are immutable builders with the method names of Iceberg's
// Java API. A builder only records its calls: a mistake is reported by the
// method that takes a context.
//
// A stream ends after its first error, and may be left early. Damage can come
// to light after some results, so they are whole only if no error follows.
//
// Everything here is safe for concurrent use. docs/go.md is the guide, and
// docs/sandbox.md says what is guaranteed about strangers' tables.
package host
