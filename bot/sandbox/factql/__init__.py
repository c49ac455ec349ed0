"""A stand-in for FactQL that keeps to its contract and runs real SQL on a made-up shop.

    async with FactQLSandbox(seconds=4, workspaces=["sales"]) as factql:
        ...  # point a client at factql.base_url, with factql.api_key; the tenant is factql.client_id

It understands a measure (revenue, orders, units, average order, number of customers), up to two groupings, a
period, filters and "top N", and follow-ups that change any of them. It asks which figure is meant when none
is named ("how are we doing?"), and declines the rest. Questions in an "Earlier in this conversation:" account
count as asked. Text in square brackets is ignored, and the new question's is echoed.

Settings, which may be changed at any time:
    seconds          an answer's whole duration, or a function from the query to it; `sql` comes at 30% and
                     `result` at 60%
    account_state    None, "no_data", "preparing", "email_unverified" or "budget"
    state_form       how that state is told: "http", "event" or "json" (a 200 that is not a stream)
    variants         see `Variants`; `EVERY_VARIANT` lists each (switch, value) that is not the default
    ask_only         whether the key needs X-End-User-Id (it does by default)
    bound_workspace  the workspace that the key is bound to, if any

To look at:
    calls            a `Call` for each request to the stream, refused ones too
    open_streams     how many streams are open
    shop             `query(sql)` gives rows as lists, with money as Decimal; `advance_day()`; `today`

To interfere:
    forget_sessions()
    pause_after(event) -> gate   the next stream waits: `await gate.reached()`, `gate.release()`
    script(*steps)               the next call plays (event, data) pairs, bytes, seconds to wait, or `CUT`;
                                 data that is a str is raw JSON
    fail(status, body=, headers=, times=, path=)   `path="/whoami"` fails that endpoint instead
    hang_up()                    the next call's connection drops before any reply
    random_faults(seed=, rate=)  429, 500, 503 and cut streams
"""

from bot.sandbox.factql.server import Call, FactQLSandbox
from bot.sandbox.factql.variants import EVERY_VARIANT, Variants
from bot.sandbox.streaming import CUT, Gate

__all__ = ["CUT", "EVERY_VARIANT", "Call", "FactQLSandbox", "Gate", "Variants"]
