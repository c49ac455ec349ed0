"""Accepted work: answering a question, running an errand or a schedule, recovering and purging."""
