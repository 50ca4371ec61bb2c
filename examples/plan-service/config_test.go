package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBundledTenantsFile(t *testing.T) {
	t.Setenv("DEMO_TOKEN", "demo")
	configs, err := readTenants("tenants.json")
	require.NoError(t, err)
	require.NotEmpty(t, soleClient(t, patient, configs[0]).plan("/v1/namespaces/tables/tables/sample", `{}`))
}

func TestBadTenantsFiles(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	t.Setenv("NO_TOKEN", "")
	const good = `"name":"a","token-env":"TOKEN","warehouse":"."`
	path := filepath.Join(t.TempDir(), "tenants.json")
	for text, cause := range map[string]string{
		`[`:                               "EOF",
		`[]`:                              "no tenant",
		`[{"name":"a"}]`:                  "required",
		`[{` + good + `,"max-task":1}]`:   "max-task",
		`[{` + good + `,"max-tasks":-1}]`: "negative",
		`[{` + good + `},{` + good + `}]`: "same token",
		`[{"name":"a","token-env":"NO_TOKEN","warehouse":"."}]`:    "NO_TOKEN",
		`[{"name":"a","token-env":"TOKEN","warehouse":"nowhere"}]`: "nowhere",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := readTenants(path)
		require.ErrorContains(t, err, path)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
