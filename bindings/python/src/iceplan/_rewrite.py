"""Rewriting manifests."""

import contextlib
import copy
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

from iceplan._builder import Builder, filter_value
from iceplan._call import Call
from iceplan._metadata import Manifest, Snapshot
from iceplan._meter import Meter
from iceplan._paths import absolute
from iceplan._scratch import Scratch
from iceplan._threads import local_fork
from iceplan._version import Versioned
from iceplan._wire import Body, Needs, decode
from iceplan._writer import Writer
from iceplan.errors import DeniedError, IceplanError
from iceplan.filters import Expression


@dataclass(frozen=True)
class ManifestTotals:
    """A snapshot's manifests, before or after a rewrite."""

    manifests: int
    bytes: int
    opened: int | None
    """How many the rewrite's `filter` opens."""


@dataclass(frozen=True)
class RewriteResult:
    """What a rewrite did, or what a dry run would do."""

    rewritten_manifests: tuple[Manifest, ...]
    added_manifests: tuple[Manifest, ...]
    """In a dry run, they have no path."""
    kept_manifests: tuple[Manifest, ...]
    snapshot: Snapshot | None
    """None when nothing was committed."""
    metadata_location: str
    other_spec_manifests: int
    """Manifests left alone because of their spec."""
    entries: int
    attempts: int
    before: ManifestTotals
    after: ManifestTotals
    mended: tuple[str, ...] = ()
    """What was put right beside the layout: `counts`, `summaries` and `paths`."""
    branch: str = "main"
    """The branch that was rewritten."""


class RewriteManifests(Builder):
    """Regroups a branch's entries into sorted manifests of a good size, in one commit.

    Like a scan, it is immutable.
    """

    def __init__(self, table: Versioned) -> None:
        super().__init__(table._version)
        self._table = table
        self._choose: Callable[[Manifest], bool] | None = None

    def branch(self, name: str) -> Self:
        """Rewrite another branch than `main`. Every other ref stays as it is.

        A tag or an unknown name is an `InvalidArgumentError`.
        """
        return self._set(branch=name or "")  # A missing name must not stand for main.

    def min_manifests(self, count: int) -> Self:
        """Leave the selected manifests of a spec alone unless there are at least `count`.

        Data manifests and delete manifests are counted apart.
        """
        return self._set(min_manifests=count)

    def spec_id(self, spec_id: int) -> Self:
        """Select the manifests of another partition spec. They keep that spec."""
        return self._set(spec_id=spec_id)

    def all_specs(self) -> Self:
        """Select the manifests of every spec."""
        return self._set(all_specs=True)

    def condition(self, text: str) -> Self:
        """Select manifests by text, such as `length < 8MiB and age > 7d`."""
        return self._set(condition=text)

    def rewrite_if(self, choose: Callable[[Manifest], bool]) -> Self:
        """Select the manifests for which `choose` is true.

        It replaces an earlier function, and is asked again if a conflict forces a new plan.
        """
        rewrite = copy.copy(self)
        rewrite._choose = choose
        return rewrite._set(choose=True)

    def sort_by(self, *partition_fields: str) -> Self:
        """Order entries by partition fields, and not by the whole partition."""
        return self._set(sort_by=partition_fields)

    def staging_location(self, location: str) -> Self:
        """Write manifests to a folder first. They move beside the metadata before the commit."""
        return self._set(staging_location=absolute(location))

    def snapshot_property(self, name: str, value: str) -> Self:
        """Add an entry to the new snapshot's summary."""
        earlier = self._settings.get("snapshot-properties", {})
        return self._set(snapshot_properties={**earlier, name: value})

    def target_size(self, size: int) -> Self:
        """Set a new manifest's bytes, in place of `commit.manifest.target-size-bytes`."""
        return self._set(target_size=size)

    def filter(self, query: Expression | str) -> Self:
        """Name a query whose opened manifests are counted. It does not choose what is rewritten."""
        return self._set(filter=filter_value(query))

    def recount(self) -> Self:
        """Read every manifest, and commit true counts, totals and partition summaries.

        It commits them even if the layout stays, and accepts that the table has fewer files than
        its summary says.
        """
        return self._set(recount=True)

    def record_opened_path(self) -> Self:
        """Record new files under the opened path, and not under the table's own location.

        It is for a copy that stays where it is.
        """
        return self._set(record_opened_path=True)

    def dry_run(self) -> RewriteResult:
        """Return what `execute` would do, and write nothing to the table."""
        with self._version.call("rewrite") as call:
            rehearsal = self._set(dry_run=True)
            return rehearsal._run(call, Writer(call, self._version, rehearsal._settings).needs())

    def execute(self) -> RewriteResult:
        """Rewrite and commit, and then refresh the table.

        After any error of iceplan's but `CommitUnknownError`, the table is as it was. Ctrl-C takes
        effect once the new files are removed, or once a commit that is under way has ended. That
        and a timeout wait for up to 30 seconds.
        """
        if self._version.origin.policy.read_only:
            name = self._version.source.get("name", "")
            raise DeniedError(f"cannot rewrite {name}: Policy.read_only is set")
        with self._version.call("rewrite") as call, _deferring_interrupt(call.meter):
            writer = Writer(call, self._version, self._settings)
            writer.check_can_commit()
            with writer.cleaning_up():
                result = self._run(call, writer.needs())
        try:
            self._table.refresh()
        except IceplanError as error:
            # Raising would say that the rewrite failed.
            call.observer.warn(f"the rewrite is done, but the table was not refreshed: {error}")
        return result

    def _run(self, call: Call, needs: Needs) -> RewriteResult:
        request = {"source": self._version.source, **self._settings}
        scratch = Scratch(call.meter, self._version.origin.temp_dir, call.policy.workers)
        with contextlib.closing(scratch):
            needs = {**needs, **scratch.needs(), "choose": self._chosen}
            return decode(RewriteResult, call.result(request, local_fork(call.policy), needs))

    def _chosen(self, manifests: list[Body] | None) -> list[bool]:
        choose = self._choose or (lambda _: True)
        return [bool(choose(decode(Manifest, manifest))) for manifest in manifests or ()]


@contextlib.contextmanager
def _deferring_interrupt(meter: Meter) -> Iterator[None]:
    """Turn a first Ctrl-C into an orderly cancellation, and deliver it afterwards."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    deferred = False

    def defer(*_: object) -> None:
        nonlocal deferred
        deferred = meter.canceled = True
        signal.signal(signal.SIGINT, handler)

    signal.signal(signal.SIGINT, defer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if deferred:
            handler(signal.SIGINT, None)
