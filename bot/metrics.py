"""What `/metrics` shows."""

from prometheus_client import Counter, Gauge, Histogram

_WAITS = (0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)

QUESTIONS = Counter("factbot_questions", "Questions that reached an ending", ["source", "outcome"])
FIRST_REPLY = Histogram("factbot_first_reply_seconds", "From a question to its message", buckets=_WAITS)
ADDED_WAIT = Histogram(
    "factbot_added_wait_seconds", "From a question to its ending, less the source's own time", buckets=_WAITS
)
QUEUE_DEPTH = Gauge("factbot_queue_depth", "Questions whose ending is not yet in Slack, on all replicas")
EDIT_BUDGET = Gauge("factbot_edit_budget", "Edits in the last minute and edits reserved", ["state"])
SLACK_CALLS = Counter("factbot_slack_calls", "Calls to Slack", ["method", "result"])
RATE_LIMITED = Counter("factbot_slack_rate_limited", "Calls that Slack answered with 429", ["method"])
