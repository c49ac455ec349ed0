"""Everything that comes in from Slack. A listener only checks, stores and queues; then comes the ack."""
