"""factbot: ask a data question in Slack."""
