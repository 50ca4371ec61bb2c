"""Counts what a call uses, and decides when it must stop."""

import collections
import math
import threading
import time

from iceplan._policy import Policy
from iceplan.errors import CanceledError, IceplanError, LimitError, TimedOutError

POLL_SECONDS = 0.05
"""How long a wait may last before it looks at the meter again."""


class Meter:
    """The counters, the deadline and the cancellation that a call's threads share."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._lock = threading.RLock()
        self._passed: IceplanError | None = None
        self.started = time.monotonic()
        self.deadline = math.inf if policy.timeout is None else self.started + policy.timeout
        self.counts = collections.Counter[str]()
        # A plain flag, because a signal handler sets it and must take no lock.
        self.canceled = False
        self.shielded = False
        """Set while a commit is seen through, which nothing may stop."""

    def add(self, counter: str, amount: int) -> None:
        """Add to a field of `Usage`, and raise if that passes its limit."""
        with self._lock:
            self.counts[counter] += amount
        if self.remaining(counter) < 0 and not self.shielded:
            setting = f"max_{counter}"
            message = f"the call passed Policy.{setting}, which is {getattr(self._policy, setting)}"
            self._passed = LimitError(message, {"limit": setting.replace("_", "-")})
            raise self._passed

    def remaining(self, counter: str) -> float:
        limit: int | None = getattr(self._policy, f"max_{counter}", None)
        return math.inf if limit is None else limit - self.counts[counter]

    def check(self) -> None:
        """Raise if the call must stop. Once it has raised, it always does."""
        if self.shielded:
            return
        if self._passed:
            raise self._passed
        if self.canceled:
            raise CanceledError("the call was canceled")
        if time.monotonic() >= self.deadline:
            message = f"the call passed Policy.timeout, which is {self._policy.timeout} seconds"
            raise TimedOutError(message, {"limit": "timeout"})

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.check()
            time.sleep(min(left, POLL_SECONDS))
