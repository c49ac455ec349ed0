"""HitKeep Ask AI: questions about one site's web analytics, asked with the person's own session."""

from bot.sources.hitkeep.source import HitKeep

__all__ = ["HitKeep"]
