package host_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/contract"
)

type upkeepCase struct {
	Do, Ref, Filter string
	Options         abi.InspectRequest
	Rows            []map[string]string
	Error           abi.Code
}

func TestUpkeepContract(t *testing.T) {
	table := openLocal(t, samplePath)
	contract.Run(t, "upkeep", func(t *testing.T, c upkeepCase) {
		o := c.Options
		inspection := map[string]host.Inspection{
			"health": table.Health(host.HealthOptions{Worst: o.Worst}),
			"verify": table.Verify(host.VerifyOptions{DataFiles: o.DataFiles, AllSnapshots: o.AllSnapshots}),
			"diff":   table.Diff(host.DiffOptions{From: o.From, To: o.To, Files: o.Files}),
		}[c.Do]
		if c.Ref != "" {
			inspection = inspection.UseRef(c.Ref)
		}
		if c.Filter != "" {
			inspection = inspection.Filter(host.Where(c.Filter))
		}
		rows, err := host.Collect(inspection.Rows(t.Context()))
		if c.Error != "" {
			require.ErrorIs(t, err, c.Error)
			return
		}
		require.NoError(t, err)
		require.Len(t, rows, len(c.Rows))
		for i, want := range c.Rows {
			for column, text := range want {
				assert.Equal(t, text, fmt.Sprint(rows[i].Get(column)), column)
			}
		}
	})
}
