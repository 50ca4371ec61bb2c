package readback

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/gzip"
)

const mainBranch = "main"

// head is the snapshot that a commit makes current on a branch.
type head struct {
	SnapshotID   int64  `json:"snapshot-id"`
	ManifestList string `json:"manifest-list"`
}

func (h head) String() string {
	return fmt.Sprintf("snapshot %d with the list %s", h.SnapshotID, h.ManifestList)
}

var errNoHead = errors.New("it does not hold the snapshot that it makes current")

// metadata is what a metadata file says of its snapshots.
type metadata struct {
	currentID json.RawMessage
	refs      map[string]ref
	// lists are the manifest lists, by the text of their snapshot's id.
	lists map[string]string
}

// ref may be another writer's work, so nothing is asked of its types.
type ref struct {
	SnapshotID json.RawMessage `json:"snapshot-id"`
	Type       any             `json:"type"`
}

// head returns the snapshot of a branch. Only that of main may be the current one.
func (m metadata) head(branch string) (head, error) {
	r := m.refs[branch]
	id, err := strconv.ParseInt(string(r.SnapshotID), 10, 64)
	list, ok := m.lists[string(r.SnapshotID)]
	if err != nil || !ok || r.Type != "branch" {
		return head{}, errNoHead
	}
	if isCurrent := string(m.currentID) == string(r.SnapshotID); isCurrent != (branch == mainBranch) {
		return head{}, fmt.Errorf("its current snapshot does not fit a commit to the branch %q", branch)
	}
	return head{id, list}, nil
}

// readMetadata reads table metadata, which may be gzipped.
func readMetadata(content io.Reader) (metadata, error) {
	buffered := bufio.NewReader(content)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return metadata{}, err
		}
		text = unzipped
	}
	// A long history is taken one item at a time, since Decode would hold all of it.
	m := metadata{lists: map[string]string{}}
	d := json.NewDecoder(text)
	err := eachItem(d, '{', func() error {
		switch key, err := d.Token(); {
		case err != nil:
			return err
		case key == "current-snapshot-id":
			return d.Decode(&m.currentID)
		case key == "refs":
			return d.Decode(&m.refs)
		case key == "snapshots":
			return eachItem(d, '[', func() error { return noteList(d, m.lists) })
		case key == "schemas" || key == "snapshot-log":
			return eachItem(d, '[', func() error { return d.Decode(new(json.RawMessage)) })
		}
		return d.Decode(new(json.RawMessage))
	})
	return m, err
}

// eachItem has take read each item of the next value, which is an object or an array. A null has none.
func eachItem(d *json.Decoder, opening json.Delim, take func() error) error {
	switch token, err := d.Token(); {
	case err != nil || token == nil:
		return err
	case token != opening:
		return fmt.Errorf("expected %v, but found %v", opening, token)
	}
	for d.More() {
		if err := take(); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}

// noteList reads a snapshot. Older ones are other writers' work, so nothing is asked of their types.
func noteList(d *json.Decoder, lists map[string]string) error {
	var snapshot struct {
		ID           json.RawMessage `json:"snapshot-id"`
		ManifestList any             `json:"manifest-list"`
	}
	err := d.Decode(&snapshot)
	if list, ok := snapshot.ManifestList.(string); ok {
		lists[string(snapshot.ID)] = list
	}
	return err
}

// readRequest finds the snapshot that a REST CommitTableRequest adds, and to which it moves a branch and no other ref.
func readRequest(text, branch string) (head, error) {
	var request struct {
		Updates []struct {
			Action     string `json:"action"`
			Snapshot   head   `json:"snapshot"`
			RefName    string `json:"ref-name"`
			SnapshotID int64  `json:"snapshot-id"`
		} `json:"updates"`
	}
	if err := json.Unmarshal([]byte(text), &request); err != nil {
		return head{}, err
	}
	var snapshot head
	moved := false
	for _, update := range request.Updates {
		switch {
		case update.Action == "add-snapshot":
			snapshot = update.Snapshot
		case update.Action == "set-snapshot-ref" && update.RefName != branch:
			return head{}, fmt.Errorf("it moves the ref %q in a commit to the branch %q", update.RefName, branch)
		case update.Action == "set-snapshot-ref":
			moved = update.SnapshotID == snapshot.SnapshotID
		}
	}
	if !moved {
		return head{}, errNoHead
	}
	return snapshot, nil
}
