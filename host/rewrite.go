package host

import (
	"context"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/access"
)

// RewriteManifests regroups the entries of a branch's newest snapshot into
// sorted manifests of a good size, in one commit. Like a scan, it is immutable.
// docs/rewrite.md has the rules.
type RewriteManifests struct {
	table   *Table
	request abi.RewriteRequest
	choose  func(Manifest) bool
	err     error

	newVerifier func() Verifier
}

type (
	// RewriteResult says what a rewrite did, or what a dry run would do.
	RewriteResult = abi.RewriteResult
	// ManifestTotals sums a snapshot's manifests, before or after a rewrite.
	ManifestTotals = abi.ManifestTotals
)

// RewriteManifests returns a rewrite of the manifests of the default spec.
func (t *Table) RewriteManifests() RewriteManifests { return RewriteManifests{table: t} }

// Branch rewrites another branch than main. Every other ref stays as it is,
// and a tag or an unknown name is [ErrInvalidArgument].
func (r RewriteManifests) Branch(name string) RewriteManifests {
	r.request.Branch = &name
	return r
}

// MinManifests leaves the selected manifests of a spec alone unless there are at
// least n. Data manifests and delete manifests are counted apart.
func (r RewriteManifests) MinManifests(n int) RewriteManifests {
	r.request.MinManifests = n
	return r
}

// SpecID selects the manifests of another partition spec. They keep that spec.
func (r RewriteManifests) SpecID(id int) RewriteManifests {
	r.request.SpecID = &id
	return r
}

// AllSpecs selects the manifests of every spec.
func (r RewriteManifests) AllSpecs() RewriteManifests {
	r.request.AllSpecs = true
	return r
}

// RewriteIf selects the manifests for which choose is true. It replaces an
// earlier function, and is asked again if a conflict forces a new plan.
func (r RewriteManifests) RewriteIf(choose func(Manifest) bool) RewriteManifests {
	r.choose, r.request.Choose = choose, choose != nil
	return r
}

// Condition selects manifests by text, such as "length < 8MiB and age > 7d".
func (r RewriteManifests) Condition(text string) RewriteManifests {
	r.request.Condition = text
	return r
}

// SortBy orders entries by partition fields. Default: the whole partition.
func (r RewriteManifests) SortBy(partitionFields ...string) RewriteManifests {
	r.request.SortBy = slices.Clone(partitionFields)
	return r
}

// StagingLocation is a folder where manifests are written first. They are
// moved beside the table's metadata before the commit.
func (r RewriteManifests) StagingLocation(location string) RewriteManifests {
	r.request.StagingLocation = access.Absolute(location)
	return r
}

// SnapshotProperty adds an entry to the new snapshot's summary.
func (r RewriteManifests) SnapshotProperty(name, value string) RewriteManifests {
	properties := map[string]string{}
	maps.Copy(properties, r.request.SnapshotProperties)
	properties[name] = value
	r.request.SnapshotProperties = properties
	return r
}

// TargetSize is the size of a new manifest in bytes. Default: the table's
// commit.manifest.target-size-bytes.
func (r RewriteManifests) TargetSize(bytes int64) RewriteManifests {
	r.request.TargetSize = bytes
	return r
}

// Filter names a query whose opened manifests are counted before and after, in
// [ManifestTotals]. It does not choose what is rewritten.
func (r RewriteManifests) Filter(query Expression) RewriteManifests {
	r.request.Filter, r.err = query.encode()
	return r
}

// Recount reads every manifest, and commits true counts, totals and partition
// summaries even if the layout stays. It accepts that the table has fewer files
// than its summary says.
func (r RewriteManifests) Recount() RewriteManifests {
	r.request.Recount = true
	return r
}

// RecordOpenedPath records new files under the path at which the table was
// opened, and not under its own location. It is for a copy that stays where it is.
func (r RewriteManifests) RecordOpenedPath() RewriteManifests {
	r.request.RecordOpenedPath = true
	return r
}

// VerifyWith has each run checked by a new [Verifier], such as readback.New.
// If that objects, nothing is committed, the new files are deleted, and the
// error is [ErrInternal]. A dry run writes nothing to verify.
func (r RewriteManifests) VerifyWith(newVerifier func() Verifier) RewriteManifests {
	r.newVerifier, r.request.PreviewResult = newVerifier, newVerifier != nil
	return r
}

// DryRun returns what Execute would do, and writes nothing to the table.
func (r RewriteManifests) DryRun(ctx context.Context) (*RewriteResult, error) {
	r.request.DryRun = true
	return r.run(ctx)
}

// Execute rewrites and commits, and then refreshes the table. The result has no
// snapshot if the manifests were already in order.
//
// After any error but [ErrCommitUnknown], the table is as it was. If ctx ends,
// Execute takes up to 30 seconds more to remove its files, or to see through a
// commit that is under way; it may then succeed.
func (r RewriteManifests) Execute(ctx context.Context) (*RewriteResult, error) {
	if r.table.policy.ReadOnly {
		return nil, abi.Errorf(ErrDenied, "refusing to rewrite %s: the policy is read-only (Policy.ReadOnly)", r.table.Name())
	}
	if r.table.state.Load().view.readOnly {
		return nil, abi.Errorf(ErrUnsupported, "cannot rewrite %s: its catalog takes no commits", r.table.Name())
	}
	result, err := r.run(ctx)
	if err == nil && result.Snapshot != nil && ctx.Err() == nil {
		// The commit stands whether or not it can be read back now.
		if err := r.table.Refresh(ctx); err != nil {
			r.table.tenant.logger.WarnContext(ctx, "cannot refresh the table after its rewrite", "error", err)
		}
	}
	return result, err
}

func (r RewriteManifests) run(ctx context.Context) (*RewriteResult, error) {
	if r.err != nil {
		return nil, r.err
	}
	state := r.table.state.Load()
	r.request.Source, r.request.Limits = state.Source, r.table.policy.limits()
	var result RewriteResult
	err := r.table.call(ctx, abi.OpRewrite, state, func(ctx context.Context, c *call) error {
		rewriter := newRewriter(c, r.request, r.choose)
		if r.newVerifier != nil {
			rewriter.verification = &verification{verifier: r.newVerifier(), branch: r.request.Branch, files: map[string]bool{}}
			defer rewriter.verification.wait()
		}
		return rewriter.run(ctx, &result)
	})
	if err != nil {
		return nil, err
	}
	return &result, nil
}
