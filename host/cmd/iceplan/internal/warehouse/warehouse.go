// Package warehouse finds the tables below a folder or a bucket's prefix.
package warehouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/access"
	"github.com/iceplan/iceplan/host/serve"
)

// listingsAtOnce bounds the calls to a store.
const listingsAtOnce = 16

// Found is what lies below a folder. Paths start with the folder as it was given.
type Found struct {
	// Tables are sorted.
	Tables []string
	// Links lead to folders, and were not followed.
	Links []string
	// Failures name the folders that could not be listed.
	Failures []error
}

type store interface {
	host.Lister
	serve.FolderLister
}

type search struct {
	store store
	local bool

	mu    sync.Mutex
	found Found
}

// Search finds every folder whose metadata folder holds table metadata, root
// included. It enters no table, no hidden folder and no link. Stores are by scheme.
func Search(ctx context.Context, root string, stores map[string]host.Storage) (Found, error) {
	s := &search{store: disk{}, local: true}
	if scheme := access.Scheme(root); scheme != access.LocalScheme {
		remote, ok := stores[scheme].(store)
		if !ok {
			return Found{}, abi.Errorf(host.ErrUnsupported, "cannot look for tables in %s: this program cannot list folders at %s:// URLs", root, scheme)
		}
		s.store, s.local = remote, false
	} else if strings.HasPrefix(strings.ToLower(root), "file:/") {
		root = access.Absolute(root)
	}

	level, err := s.visit(ctx, root)
	if err == nil && !s.local && len(level)+len(s.found.Tables) == 0 {
		// An object store has no empty folders, so this is likelier a slip than a warehouse.
		err = abi.Errorf(host.ErrNotFound, "there are no folders below it")
	}
	if err != nil && ctx.Err() == nil {
		return Found{}, fmt.Errorf("cannot look for tables in %s: %w", root, err)
	}
	for len(level) > 0 && ctx.Err() == nil {
		level = s.visitAll(ctx, level)
	}
	slices.Sort(s.found.Tables)
	slices.Sort(s.found.Links)
	slices.SortFunc(s.found.Failures, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return s.found, ctx.Err()
}

// visitAll visits the folders of one level, and returns those of the next.
func (s *search) visitAll(ctx context.Context, folders []string) (next []string) {
	var running sync.WaitGroup
	slots := make(chan struct{}, listingsAtOnce)
	for _, folder := range folders {
		if ctx.Err() != nil {
			break
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			children, err := s.visit(ctx, folder)
			s.mu.Lock()
			defer s.mu.Unlock()
			next = append(next, children...)
			// A folder may be dropped while the search goes on.
			if err != nil && !isMissing(err) {
				s.found.Failures = append(s.found.Failures, fmt.Errorf("cannot look for tables in %s: %w", folder, err))
			}
		})
	}
	running.Wait()
	return next
}

// visit notes a table, or else returns the folders in which tables may be.
func (s *search) visit(ctx context.Context, folder string) (children []string, err error) {
	metadata := join(folder, "metadata")
	if s.local && isLinkToFolder(metadata) {
		s.note(&s.found.Tables, folder) // Opening it holds the link to the allow-list.
		return nil, nil
	}
	files, err := s.store.List(ctx, metadata)
	if err != nil && !isMissing(err) {
		return nil, err
	}
	if slices.ContainsFunc(files, marksTable) {
		s.note(&s.found.Tables, folder)
		return nil, nil
	}
	// What is left of a dropped table may still have all its data.
	wasTable := slices.ContainsFunc(files, func(name string) bool { return strings.HasSuffix(name, ".avro") })

	names, err := s.store.ListFolders(ctx, folder)
	for _, name := range names {
		switch child := join(folder, name); {
		case strings.HasPrefix(name, ".") || name == "lost+found" || wasTable && name == "data":
		case s.local && isLinkToFolder(child):
			s.note(&s.found.Links, child)
		default:
			children = append(children, child)
		}
	}
	return children, err
}

func (s *search) note(list *[]string, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, path)
}

func marksTable(name string) bool {
	return name == "version-hint.text" || strings.Contains(name, ".metadata.json") && !strings.HasPrefix(name, ".")
}

func join(folder, name string) string { return strings.TrimRight(folder, "/") + "/" + name }

func isMissing(err error) bool { return errors.Is(err, host.ErrNotFound) }
