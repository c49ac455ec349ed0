"""What people wait for, measured from outside the bot. `python -m benchmarks --list` names the scenarios."""
