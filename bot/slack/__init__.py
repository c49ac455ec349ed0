"""Everything that goes out to Slack: the rate budget, the audience check and the message writer."""
