"""FactQL: a question becomes SQL, rows and an explanation."""

from bot.sources.factql.source import FactQL

__all__ = ["FactQL"]
