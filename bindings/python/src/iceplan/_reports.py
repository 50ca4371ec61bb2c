"""What a scan says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from iceplan._metadata import Schema, Snapshot
from iceplan._wire import Body, decode
from iceplan.filters import Expression


@dataclass(frozen=True)
class ResolvedScan:
    """What a scan's refinements come to."""

    snapshot: Snapshot | None
    """None for an empty table."""
    schema: Schema
    """The projection."""
    filter: Expression
    case_sensitive: bool
    target_split_size: int
    split_lookback: int
    split_open_file_cost: int


def decode_scan(body: Body) -> ResolvedScan:
    forms = dict(zip(("json", "text", "sql"), body["filter"], strict=False))
    ours = {"filter": forms, "target-split-size": body.get("split-size")}
    return decode(ResolvedScan, {**body, **ours})


@dataclass(frozen=True)
class ScanReport:
    """A finished plan, under the names of Java's ScanReport."""

    table_name: str
    snapshot_id: int | None
    filter: str
    """With its literals masked."""
    schema_id: int
    projected_field_ids: tuple[int, ...]
    projected_field_names: tuple[str, ...]
    metrics: Mapping[str, float]
    """Counters such as `result-data-files` and `skipped-data-manifests`.

    `total-planning-duration` is in seconds, with the time spent in the caller's loop.
    """


@dataclass(frozen=True)
class Stage:
    """The data that is left after `snapshot`, `manifests`, `partitions` or `metrics`."""

    name: str
    manifests: int
    files: int | None
    bytes: int | None


@dataclass(frozen=True)
class Note:
    """Why a predicate pruned less than one might hope."""

    kind: str
    column: str
    message: str


@dataclass(frozen=True)
class Reason:
    """A predicate, and the statistic that shows that no row meets it."""

    predicate: str
    evidence: str


@dataclass(frozen=True)
class Skip:
    """A `manifest` or a `file` that was ruled out."""

    kind: str
    content: str
    path: str
    size: int
    stage: str
    reasons: tuple[Reason, ...]


@dataclass(frozen=True)
class Explanation:
    """How a filter narrowed a scan, and why not further."""

    scan: ResolvedScan
    stages: tuple[Stage, ...]
    notes: tuple[Note, ...]
    skips: tuple[Skip, ...]
    skips_omitted: int
