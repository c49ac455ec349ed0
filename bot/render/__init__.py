"""An answer as Slack blocks, text, CSV or a chart. No I/O."""
