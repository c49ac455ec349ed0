"""Stand-ins for Slack, FactQL and HitKeep, and the demo page. They listen on loopback only."""
