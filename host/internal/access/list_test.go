package access

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func TestURLs(t *testing.T) {
	list := NewList("s3://bucket/a/b", "https://example.test/", "gs://other/c/")
	for path, want := range map[string]bool{
		"s3://bucket/a/b":                        true,
		"s3://bucket/a/b/metadata/x.avro":        true,
		"S3://bucket/a/b/x":                      true,
		"s3://bucket/a/b/100%/a b/é/..x/x..":     true,
		"https://example.test/x":                 true,
		"gs://other/c":                           true,
		"s3://bucket/a/bc":                       false,
		"s3://bucket/a/B/x":                      false,
		"s3://bucket/a":                          false,
		"s3://bucket2/a/b/x":                     false,
		"s3a://bucket/a/b/x":                     false,
		"gs://bucket/a/b/x":                      false,
		"http://example.test/x":                  false,
		"https://example.test.evil.test/x":       false,
		"https://example.test@evil.test/x":       false,
		"https://example.test:8443/x":            false,
		"s3://bucket/a/b/../c":                   false,
		"s3://bucket/a/b/x/..":                   false,
		"s3://bucket/a/b/%2e%2E/c":               false,
		"s3://bucket/a/b/%252e%252e/c":           false,
		"s3://bucket/a/b/..%2Fc":                 false,
		`s3://bucket/a/b/..\c`:                   false,
		"s3://bucket/a/b/..;x/c":                 false,
		"s3://bucket/a/b/..?x":                   false,
		"s3://bucket/a/b/.\t./c":                 false,
		"/bucket/a/b/x":                          false,
		"file:///bucket/a/b/x":                   false,
		"s3://elsewhere/s3://bucket/a/b/x":       false,
		"https://evil.test/https://example.test": false,
	} {
		_, got := list.Check(path)
		assert.Equal(t, want, got, path)
	}
}

func TestLocalPaths(t *testing.T) {
	dir := hosttest.TempDir(t)
	for _, folder := range []string{"a/b/sub", "a/bc", "second"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, folder), 0o755))
	}
	require.NoError(t, os.WriteFile(dir+"/a/bc/secret", nil, 0o644))
	for link, target := range map[string]string{
		"a/b/out": "../bc", "a/b/file": dir + "/a/bc/secret", "a/b/dangling": "../bc/missing", "a/b/loop": "loop",
		"a/b/in": dir + "/a/b/sub", "a/b/across": dir + "/second", "alias": "a/b",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}

	list := NewList(dir+"/alias/", "file://"+dir+"/second", dir+"/new/staging", "")
	for path, want := range map[string]string{
		dir + "/a/b":                        dir + "/a/b",
		dir + "/a/b/missing/x":              dir + "/a/b/missing/x",
		dir + "/alias/x":                    dir + "/a/b/x",
		dir + "/a/b/sub/../x":               dir + "/a/b/x",
		dir + "/a/b/in/x":                   dir + "/a/b/sub/x",
		dir + "/a/b/across/x":               dir + "/second/x",
		dir + "/new/staging/x":              dir + "/new/staging/x",
		"file:" + dir + "/a/b/x":            dir + "/a/b/x",
		"file://" + dir + "/a/b/%2e%2e":     dir + "/a/b/%2e%2e",
		"file://localhost" + dir + "/a/b/x": dir + "/a/b/x",
		"file://other" + dir + "/a/b/x":     "",
		dir + "/a/bc/secret":                "",
		dir + "/a/b/../bc/secret":           "",
		dir + "/a/b/out/secret":             "",
		dir + "/a/b/out/missing":            "",
		dir + "/a/b/file":                   "",
		dir + "/a/b/dangling":               "",
		dir + "/a/b/loop":                   "",
		dir + "/a/b/x\x00":                  "",
		dir + "/new/x":                      "",
		"list.go":                           "",
		"s3://" + dir + "/a/b/x":            "",
	} {
		target, ok := list.Check(path)
		if assert.Equal(t, want != "", ok, path) && ok {
			assert.Equal(t, want, target.Path)
		}
	}

	target, ok := list.CheckEntry(dir + "/a/b/file")
	assert.True(t, ok)
	assert.Equal(t, dir+"/a/b/file", target.Path, "deleting a link must not delete its target")
	_, ok = list.CheckEntry(dir + "/a/b/out/new")
	assert.False(t, ok)
}

func TestPlace(t *testing.T) {
	for location, want := range map[string]string{
		"/w/t":                                 "/w/t",
		"/w/t/metadata/v1.metadata.json":       "/w/t/metadata",
		"s3://b/t/metadata/1.metadata.json.gz": "s3://b/t/metadata",
		"s3://bucket.json":                     "s3://bucket.json",
	} {
		assert.Equal(t, want, Place(location))
	}
}

func TestAbsoluteDecodesAFileURLUnlessTheLiteralPathExists(t *testing.T) {
	dir := hosttest.TempDir(t)
	require.NoError(t, os.Mkdir(dir+"/x%20y", 0o755))
	assert.Equal(t, dir+"/a b", Absolute("file://"+dir+"/a%20b/"))
	assert.Equal(t, dir+"/x%20y", Absolute("file://"+dir+"/x%20y"))
	assert.Equal(t, dir+"/a%20b", Absolute(dir+"/a%20b"))
}
