package viewer

import (
	"context"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// tablesKept bounds the open tables, each of which holds its metadata file.
const tablesKept = 16

// Listing is the tables of a catalog or a folder.
type Listing struct {
	Names []string
	// Failures are of the folders or namespaces that may hold more.
	Failures []error
}

// shelf holds the tables that the page may open, and those that it has open.
type shelf struct {
	options Options
	opened  *lru.Cache[string, *openTable]

	mu      sync.Mutex
	listing Listing
	// shown is set once the page has had the listing that the command made.
	shown bool
}

func newShelf(options Options) *shelf {
	opened, _ := lru.New[string, *openTable](tablesKept) // It refuses only a size below 1.
	return &shelf{options: options, opened: opened, listing: options.Tables}
}

func (s *shelf) list(ctx context.Context) (Listing, error) {
	s.mu.Lock()
	listing, shown := s.listing, s.shown
	s.shown = true
	s.mu.Unlock()
	if !shown || s.options.List == nil {
		return listing, nil
	}
	listing, err := s.options.List(ctx)
	if err != nil {
		return Listing{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listing = listing
	return listing, nil
}

// open finds a table's current version. Naming a place allows it, so the page
// may name only what was listed.
func (s *shelf) open(ctx context.Context, name string) (*openTable, error) {
	s.mu.Lock()
	names := s.listing.Names
	s.mu.Unlock()
	if !slices.Contains(names, name) {
		return nil, abi.Errorf(host.ErrDenied, "%s is not among the tables that iceplan view was started on", name)
	}
	table, err := s.options.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	opened := &openTable{Table: table}
	s.opened.Add(name, opened)
	return opened, nil
}

// get returns any version of a table, since all of them read alike.
func (s *shelf) get(ctx context.Context, name string) (*openTable, error) {
	if table, ok := s.opened.Get(name); ok {
		return table, nil
	}
	return s.open(ctx, name)
}
