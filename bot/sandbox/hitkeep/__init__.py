"""A stand-in for HitKeep's sign-in and Ask AI that keeps to the contract and answers from made-up traffic.

    async with HitKeepSandbox(seconds=4, prefix="/stats") as hitkeep:
        dana = hitkeep.add_account("dana@example.org", "sample-password", totp=True)
        ...  # point a client at hitkeep.base_url; hitkeep.sites maps each domain to its id

It understands visits, pageviews and sign-ups: as a total, by day, week or month (a line; 30 days unless a
range is given, 120 at most), by page (a table), by country, city, device, browser or referrer (bars), or as
"why did sign-ups dip?" (a line and bars). Follow-ups take their meaning from `history`, and `from`, `to`
and `filters` are obeyed. Anything else gets a refusal, which is an ordinary answer. Text in square brackets
is echoed.

An account has `totp_code()`, `recovery_codes`, `browser_cookie()` and `api_token`; its `sites` and
`other_team_active` may be changed.

Settings, which may be changed at any time:
    seconds       an answer's whole duration, or a function from the query to it
    deltas        how many pieces the draft comes in
    version       before 2.12 an Origin is required; before 2.14 a site has no status endpoint
    state         "available", "disabled", "not_configured" or "budget_exhausted"
    daily_limit   answers a day, given one at a time as on HitKeep Cloud; None for no limit
    rate_limits   the per-address buckets; off by default

To look at:
    calls         a `Call` for each Ask AI request, refused ones too
    requests      (method, path) of every request
    open_streams  how many streams are open

To interfere:
    expire_tokens()          every hk_token ends; remember-me cookies renew them
    revoke(email)            that person's remember-me cookies end; their hk_token works until it expires
    advance(seconds)         moves the clock of tokens, codes, challenges, buckets and the daily limit
    fail_in_stream(status)   the next answer ends in that `error`; `ERROR_STATUSES` names them
    pause_after, script, fail, hang_up, random_faults   as on the FactQL stand-in;
                             `fail(..., path="/api/login")` fails another endpoint
"""

from bot.sandbox.hitkeep.accounts import Account
from bot.sandbox.hitkeep.server import Call, HitKeepSandbox
from bot.sandbox.hitkeep.stream import ERROR_STATUSES
from bot.sandbox.streaming import CUT, Gate

__all__ = ["CUT", "ERROR_STATUSES", "Account", "Call", "Gate", "HitKeepSandbox"]
