package ident_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/catalog/internal/ident"
)

func TestTable(t *testing.T) {
	namespace, table, err := ident.Table("a b.`c.d`.\"say \"\"v1.2\"\"\"")
	require.NoError(t, err)
	assert.Equal(t, []string{"a b", "c.d"}, namespace)
	assert.Equal(t, `say "v1.2"`, table)

	for _, bad := range []string{"", "alone", "a.", ".a", "a..b", `a."b`, `a.""`, `"a"b.c`} {
		_, _, err := ident.Table(bad)
		assert.ErrorIs(t, err, abi.CodeInvalidArgument, bad)
	}
}

func TestJoinRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		levels := rapid.SliceOfN(rapid.StringMatching("[a.\"` é\n]{1,4}"), 1, 4).Draw(t, "levels")
		split, err := ident.Namespace(ident.Join(levels...))
		require.NoError(t, err)
		assert.Equal(t, levels, split)
	})
}
