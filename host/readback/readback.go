// Package readback checks a rewrite's files with a second Avro library before
// they are committed:
//
//	result, err := table.RewriteManifests().VerifyWith(readback.New).Execute(ctx)
//
// The module writes Avro with its own code, and this package shares none of it.
// It reads the new manifests and manifest lists with hamba/avro, which only
// programs that import it link, and is never shown a file of another writer.
package readback

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/iceplan/iceplan/host"
)

// New returns a verifier for one rewrite. It approves a commit only if every
// new file decodes, the commit names the new manifest list, and that list, the
// new manifests and the rewrite's result all give the same counts and lengths.
func New() host.Verifier { return &verifier{manifests: map[string]manifest{}} }

// verifier knows files by their base names, which are unique. Their folders
// differ between staging, the place that was opened and the one that is recorded.
type verifier struct {
	container container
	manifests map[string]manifest

	// The latest manifest list is the new snapshot's. Those before it belong to
	// lost attempts or mend older snapshots, and need only decode.
	listName string
	listed   []manifest

	// The latest metadata file, which a catalog's pointer is to be moved to.
	metadataPath string
	metadata     metadata
}

// Read implements [host.Verifier].
func (v *verifier) Read(location string, content io.Reader) error {
	if err := v.read(location, content); err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
}

func (v *verifier) read(location string, content io.Reader) (err error) {
	name := path.Base(location)
	if strings.HasSuffix(name, ".metadata.json") {
		v.metadataPath = location
		v.metadata, err = readMetadata(content)
		return err
	}
	if err := v.container.open(content); err != nil {
		return err
	}
	switch kind := v.container.schema.Name(); kind {
	case "manifest_entry":
		v.manifests[name], err = readManifest(&v.container)
	case "manifest_file":
		v.listName = name
		v.listed, err = readList(&v.container)
	default:
		err = fmt.Errorf("it holds %s records, so it is neither a manifest nor a manifest list", kind)
	}
	return err
}

// Approve implements [host.Verifier].
func (v *verifier) Approve(commit host.Commit, files []string) error {
	if commit.Result == nil || commit.Result.Snapshot == nil {
		return errors.New("the commit comes without a snapshot to check")
	}
	snapshot := commit.Result.Snapshot
	committed, err := v.headOf(commit)
	if err != nil {
		return fmt.Errorf("the commit cannot be read: %w", err)
	}
	if reported := (head{snapshot.ID, snapshot.ManifestList}); committed != reported {
		return fmt.Errorf("the commit makes %v current, but the rewrite reports %v", committed, reported)
	}
	if path.Base(snapshot.ManifestList) != v.listName {
		return fmt.Errorf("the commit names %s, but the list that was written is %s", snapshot.ManifestList, v.listName)
	}
	if err := v.checkList(commit.Result); err != nil {
		return fmt.Errorf("%s: %w", snapshot.ManifestList, err)
	}
	return v.checkManifests(commit.Result, files)
}

// headOf finds the new snapshot in a commit of any style.
func (v *verifier) headOf(commit host.Commit) (head, error) {
	branch := cmp.Or(commit.Result.Branch, mainBranch)
	switch {
	case commit.Request != "":
		return readRequest(commit.Request, branch)
	case len(commit.Metadata) > 0:
		sent, err := readMetadata(bytes.NewReader(commit.Metadata))
		if err != nil {
			return head{}, err
		}
		return sent.head(branch)
	case commit.MetadataLocation != v.metadataPath:
		return head{}, fmt.Errorf("%s was not written", commit.MetadataLocation)
	default:
		return v.metadata.head(branch)
	}
}
