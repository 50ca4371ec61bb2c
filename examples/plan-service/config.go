package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/iceplan/iceplan/host"
)

// tenantConfig is an entry of the tenants file. README.md gives the defaults.
type tenantConfig struct {
	Name string `json:"name"`
	// TokenEnv names the variable that holds the token, so the file has no secret.
	TokenEnv  string `json:"token-env"`
	Warehouse string `json:"warehouse"`

	Instances      int   `json:"instances"`
	MemoryMiB      int64 `json:"memory-mib"`
	TimeoutSeconds int64 `json:"timeout-seconds"`
	MaxReadMiB     int64 `json:"max-read-mib"`
	MaxTasks       int64 `json:"max-tasks"`
	MaxPlans       int   `json:"max-plans"`
	MaxHeldMiB     int64 `json:"max-held-mib"`

	token string
}

// maxMetadataSize bounds table metadata, in the sandbox and in a load's reply.
const maxMetadataSize = 64 << 20

func (c tenantConfig) options() host.TenantOptions {
	return host.TenantOptions{
		Name:      c.Name,
		Instances: cmp.Or(c.Instances, 4),
		Policy: host.Policy{
			// The list is complete: nothing that a table or a request names is added to it.
			Readable:     []string{c.Warehouse},
			ReadOnly:     true,
			Memory:       c.MemoryMiB << 20,
			MetadataSize: maxMetadataSize,
			Timeout:      time.Duration(cmp.Or(c.TimeoutSeconds, 60)) * time.Second,
			MaxBytesRead: c.MaxReadMiB << 20,
			MaxResults:   c.MaxTasks,
		},
	}
}

func readTenants(path string) ([]tenantConfig, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var configs []tenantConfig
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // A misspelt limit must not pass for no limit.
	if err := decoder.Decode(&configs); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(configs) == 0 {
		return nil, fmt.Errorf("%s: it lists no tenant", path)
	}
	owners := map[string]string{}
	for i := range configs {
		c := &configs[i]
		if err := c.resolve(filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("%s: tenant %q: %w", path, c.Name, err)
		}
		if owner, taken := owners[c.token]; taken {
			return nil, fmt.Errorf("%s: tenants %q and %q have the same token", path, owner, c.Name)
		}
		owners[c.token] = c.Name
	}
	return configs, nil
}

// resolve checks the entry, reads its token, and makes its warehouse absolute.
func (c *tenantConfig) resolve(base string) (err error) {
	if c.Name == "" || c.TokenEnv == "" || c.Warehouse == "" {
		return errors.New("name, token-env and warehouse are required")
	}
	if min(int64(c.Instances), c.MemoryMiB, c.TimeoutSeconds, c.MaxReadMiB, c.MaxTasks, int64(c.MaxPlans), c.MaxHeldMiB) < 0 {
		return errors.New("a limit is negative")
	}
	if c.token = os.Getenv(c.TokenEnv); c.token == "" {
		return fmt.Errorf("the environment variable %s is not set", c.TokenEnv)
	}
	if !filepath.IsAbs(c.Warehouse) {
		c.Warehouse = filepath.Join(base, c.Warehouse)
	}
	if c.Warehouse, err = filepath.Abs(c.Warehouse); err != nil {
		return err
	}
	_, err = os.Stat(c.Warehouse)
	return err
}
