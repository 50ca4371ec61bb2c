// Package storage holds the parts that stores are put together from: routing,
// a cache of manifests, and any [io/fs.FS] as a store.
//
// The stores themselves are the packages s3, gcs, azure and web below this one,
// so that a program links only the SDKs that it uses. docs/storage.md is the guide.
package storage

import (
	"context"
	"maps"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// Store is a [host.Storage] with all that a rewrite needs.
type Store interface {
	host.Storage
	host.Lister
	host.Creator
	host.Replacer
	host.Deleter
}

// Router is a [Store] that hands each call to the store that it picks for the
// path. What that store cannot do fails with [host.ErrUnsupported].
type Router func(ctx context.Context, path string) (host.Storage, error)

// ByScheme makes one store of several, which are keyed by lower-case scheme.
func ByScheme(stores map[string]host.Storage) Router {
	stores = maps.Clone(stores)
	return func(_ context.Context, path string) (host.Storage, error) {
		scheme, _, _ := strings.Cut(path, "://")
		if store := stores[strings.ToLower(scheme)]; store != nil {
			return store, nil
		}
		return nil, abi.Errorf(host.ErrUnsupported, "no storage is set up for %s:// URLs", scheme)
	}
}

// ReadRange implements [host.Storage].
func (r Router) ReadRange(ctx context.Context, path string, offset, length int64) ([]byte, int64, error) {
	store, err := r(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	return store.ReadRange(ctx, path, offset, length)
}

// List implements [host.Lister].
func (r Router) List(ctx context.Context, folder string) ([]string, error) {
	store, err := pick[host.Lister](ctx, r, folder)
	if err != nil {
		return nil, err
	}
	return store.List(ctx, folder)
}

// Create implements [host.Creator].
func (r Router) Create(ctx context.Context, path string, data []byte) error {
	store, err := pick[host.Creator](ctx, r, path)
	if err != nil {
		return err
	}
	return store.Create(ctx, path, data)
}

// Replace implements [host.Replacer].
func (r Router) Replace(ctx context.Context, path string, data []byte) error {
	store, err := pick[host.Replacer](ctx, r, path)
	if err != nil {
		return err
	}
	return store.Replace(ctx, path, data)
}

// Delete implements [host.Deleter].
func (r Router) Delete(ctx context.Context, path string) error {
	store, err := pick[host.Deleter](ctx, r, path)
	if err != nil {
		return err
	}
	return store.Delete(ctx, path)
}

func pick[Ability any](ctx context.Context, r Router, path string) (Ability, error) {
	store, err := r(ctx, path)
	able, ok := store.(Ability)
	if err == nil && !ok {
		err = abi.Errorf(host.ErrUnsupported, "its store does not support that")
	}
	return able, err
}
