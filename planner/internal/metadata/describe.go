package metadata

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// Encode returns the table as hosts see it: an encoded [abi.Table]. Its schemas
// are parsed, encoded and dropped one at a time, since together they may not fit.
func (t *Table) Encode(source abi.Source) (abi.Raw, error) {
	table := abi.Table{
		Source: source, FormatVersion: t.FormatVersion, UUID: t.UUID, Location: t.Location,
		LastUpdatedMs: t.LastUpdatedMs, LastSequenceNumber: t.LastSequenceNumber, Properties: t.Properties,
		CurrentSchemaID: t.CurrentSchema.ID, DefaultSpecID: t.DefaultSpecID, Refs: t.Refs,
	}
	for _, spec := range t.Specs(t.CurrentSchema) {
		table.Specs = append(table.Specs, spec.ToABI())
	}
	current, err := t.CurrentSnapshot()
	if err != nil {
		return nil, err
	}
	if current != nil {
		table.CurrentSnapshot = &current.Snapshot
	}
	encoded, err := steps.WithLastKey(table, "schemas")
	if err != nil {
		return nil, err
	}
	return t.appendSchemas(encoded)
}

func (t *Table) appendSchemas(dst []byte) ([]byte, error) {
	dst = abi.AppendArray(dst, len(t.schemas))
	for schema, err := range t.Schemas() {
		if err != nil {
			return nil, err
		}
		dst = schema.ToABI().AppendTo(dst)
	}
	return dst, nil
}
