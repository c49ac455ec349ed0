"""A chat page on top of the Slack stand-in, for trying the bot with no account."""

from bot.sandbox.demo.scene import Scene
from bot.sandbox.demo.server import serve_page

__all__ = ["Scene", "serve_page"]
