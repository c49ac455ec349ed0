"""The parts that talk to Slack, built once."""

from bot.settings import Settings
from bot.slack.api import Api
from bot.slack.audience import Audience
from bot.slack.directory import Directory, Workspace
from bot.slack.files import Files
from bot.slack.messages import Messages
from bot.slack.styles import Styles
from bot.store.database import Database
from bot.tasks import Tasks


class Slack:
    def __init__(self, api: Api, workspace: Workspace, settings: Settings, database: Database) -> None:
        self.api = api
        self.budget = api.budget
        self.workspace = workspace
        self.directory = Directory(api, workspace)
        self.audience = Audience(settings, self.directory, database)
        self.messages = Messages(api, self.directory, workspace)
        self.files = Files(api, database)
        self.styles = Styles()
        self.tasks = Tasks()
