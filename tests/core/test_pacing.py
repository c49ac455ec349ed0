"""Our limits against the stand-in's own token bucket and sliding windows, with which they share no code."""

import math
import random
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.pacing import Limit
from bot.sandbox.slack.limits import Limits
from bot.sandbox.slack.server import METHODS
from bot.slack import rate_limits

seeded = settings(derandomize=True, deadline=None, max_examples=25)
seeds = st.integers(0, 2**32)
# The longest pause between calls, from a flood to a trickle.
paces = st.sampled_from([0, 0.1, 0.5, 1, 2.5])
# How much later than it was logged a call may reach Slack.
MOST_DELAY = 0.149


class Caller:
    """Makes each call as soon as its limits allow, on a clock of its own."""

    def __init__(self, seed=0, pace=0):
        self.dice, self.pace = random.Random(seed), pace
        self.now, self.logs, self.reserved, self.arrivals = 0.0, defaultdict(list), 0, []

    def wait(self, claim):
        return max(limit.wait(self.logs[limit.key], self.now, self.reserved) for limit in claim.limits)

    def take(self, claim):
        self.now += self.wait(claim)
        for limit in claim.limits:
            if limit.spends:
                self.logs[limit.key] = limit.logged(self.logs[limit.key], self.now)

    def call(self, claim, method, channel=None):
        self.take(claim)
        self.arrivals.append((self.now + self.dice.choice([0, MOST_DELAY]), method, channel))
        self.now += self.dice.choice([0, self.dice.uniform(0, self.pace)])

    def refused(self):
        slack = Limits()
        return [
            (at, method)
            for at, method, channel in sorted(self.arrivals)
            if slack.take(method, METHODS[method].a_minute, channel, at)
        ]


@seeded
@given(seeds, paces, st.sampled_from([1, 2, 5, 40]))
def test_posts_fit_each_channels_bucket_and_the_workspaces_window(seed, pace, channels):
    caller = Caller(seed, pace)
    for _ in range(700):
        channel = f"C{caller.dice.randrange(channels)}"
        caller.call(rate_limits.post(channel), "chat.postMessage", channel)
    assert caller.refused() == []


@pytest.mark.parametrize("method", [name for name in rate_limits._PER_MINUTE if METHODS[name].a_minute])
@settings(seeded, max_examples=3)
@given(seeds, paces)
def test_every_method_fits_its_window(method, seed, pace):
    caller = Caller(seed, pace)
    for _ in range(2 * METHODS[method].a_minute + 1):
        caller.call(rate_limits.call(method), method)
    assert caller.refused() == []


@seeded
@given(seeds, paces)
def test_a_reserved_ending_never_waits_and_edits_fit_their_window(seed, pace):
    caller = Caller(seed, pace)
    placeholder, progress = rate_limits.placeholder("C1", 1), rate_limits.progress()
    for _ in range(600):
        claim = caller.dice.choice([placeholder, progress, rate_limits.final_edit(1)])
        if claim is placeholder and caller.wait(claim) < math.inf:
            caller.call(claim, "chat.postMessage", "C1")
            caller.reserved += 1
        elif claim is progress and caller.wait(claim) == 0:
            caller.call(claim, "chat.update")
        elif caller.reserved:
            caller.reserved -= 1
            assert caller.wait(rate_limits.final_edit(1)) == 0
            caller.call(rate_limits.final_edit(1), "chat.update")
    assert caller.refused() == []


@pytest.mark.parametrize("method", ["chat.postMessage", "users.info", "conversations.info"])
def test_scheduled_work_takes_at_most_half_of_a_window(method):
    caller, claim, half = Caller(), rate_limits.call(method), METHODS[method].a_minute // 2
    for _ in range(3 * half):
        caller.take(rate_limits.background(claim))
        caller.call(claim, method)
    times = sorted(at for at, *_ in caller.arrivals)
    assert min(later - earlier for earlier, later in zip(times, times[half:], strict=False)) >= 60


def test_a_channel_gets_its_burst_at_once_and_then_a_post_a_second():
    caller, times = Caller(), []
    for _ in range(6):
        caller.take(rate_limits.post("C1"))
        times.append(caller.now)
    assert times == pytest.approx([0, 0, 0, 1.15, 2.15, 3.15])


def test_reservations_count_only_against_a_limit_that_heeds_them():
    assert Limit("edits", 2, 60, after_reservations=True).wait([], now=0, reserved=2) == math.inf
    assert Limit("edits", 2, 60, after_reservations=True).wait([5], now=20, reserved=1) == 45
    assert Limit("posts", 2, 60).wait([5], now=20, reserved=2) == 0
