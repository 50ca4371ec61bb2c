//go:build integration

package integration

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pageReport is what view_client.js prints.
type pageReport struct {
	// Tables each have a name, a health and a number of data files.
	Tables                   [][3]string
	Files, Command, Received string
	Asked                    []string
}

// viewInChromium runs iceplan view on a place, and opens one of its tables.
func (s setup) viewInChromium(t *testing.T, place, link string) (report pageReport) {
	t.Helper()
	server := exec.Command(os.Getenv("TEST_ICEPLAN"), slices.Concat([]string{"view", "--no-browser", place}, s.flags)...)
	server.Env, server.Stderr = append(os.Environ(), s.env...), t.Output()
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	defer func() {
		assert.NoError(t, server.Process.Signal(syscall.SIGTERM))
		assert.NoError(t, server.Wait())
	}()
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	address = strings.TrimSpace(address)

	client := exec.CommandContext(t.Context(), "node", "view_client.js", address, link)
	client.Stderr = t.Output()
	printed, err := client.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(printed, &report))
	assert.Equal(t, []string{"http://" + mustParse(t, address).Host}, report.Asked)
	assert.True(t, strings.Contains(report.Received, "manifest_path"), "the worker's reads were seen")
	assert.False(t, strings.Contains(report.Received, "-secret-"), "every secret of these tests has that in it")
	return report
}

func TestView(t *testing.T) {
	for name, s := range map[string]setup{"rest": viaREST(restURI), "sqlite": viaSQLite(t.TempDir())} {
		t.Run(name, func(t *testing.T) {
			const table = "viewed.events"
			before := s.pyiceberg(t, "create", table)
			page := s.viewInChromium(t, "viewed", table)
			files := strconv.Itoa(len(before.Files))
			require.Len(t, page.Tables, 1)
			assert.Equal(t, files, page.Tables[0][2])
			assert.Equal(t, files, page.Files)

			// The command has the catalog's flags, and the environment its secrets.
			command := exec.CommandContext(t.Context(), "sh", "-c", `iceplan() { "$TEST_ICEPLAN" "$@"; }; `+page.Command)
			command.Env = append(os.Environ(), s.env...)
			output, err := command.CombinedOutput()
			require.NoError(t, err, "%s", output)
			assertRewritten(t, before, s.pyiceberg(t, "read", table))
		})
	}

	t.Run("a bucket without CORS", func(t *testing.T) {
		written := viaREST(restURI).pyiceberg(t, "create", "bucketed.events")
		page := viaS3(s3Endpoint).viewInChromium(t, "s3://warehouse/rest/bucketed", "events")
		assert.Equal(t, strconv.Itoa(len(written.Files)), page.Files)
	})
}
