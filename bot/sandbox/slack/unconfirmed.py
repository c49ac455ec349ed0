"""What Slack does not document. Each default is the best-attested outcome, or else the harder one."""

from dataclasses import dataclass, field


@dataclass
class Unconfirmed:
    # Size. A message with no markdown block has been seen to fail at 11,341 characters.
    total_with_markdown: int = 13_200
    total_without_markdown: int = 11_340
    total_counts_data_blocks: bool = True
    total_applies_to_edits: bool = True
    counts_utf16: bool = True
    one_table_a_message: bool = True
    # Block types refused by one method only, such as {"response_url": {"data_table"}}.
    blocks_refused_by: dict[str, set[str]] = field(default_factory=dict)
    # Whether replacing the bot's own rich text with other kinds of block gives block_mismatch.
    block_mismatch: bool = False
    # Whether a code block's `language` is refused where Slack does not know it.
    code_language_refused: bool = False

    # Events.
    app_mention_first: bool = True
    app_mention_in_group_dms: bool = False

    # Posting.
    reply_to_missing_root_fails: bool = False  # Otherwise it lands at the top level.
    # Edits and ephemerals have no argument that turns link previews off.
    edits_unfurl: bool = True
    # What a click's response URL does with a body that does not mention replace_original.
    click_response_replaces: bool = True
    # Whether response and upload URLs answer with a bare word in place of JSON.
    url_replies_are_plain: bool = False
    thread_status_works: bool = True

    # Seconds until a private upload can be used in an image block, and until a shared one shows.
    file_ready_after: float = 1.0
    file_shared_after: float = 0.02

    # Slack gives apps sold outside its Marketplace one history call a minute, of 15 messages.
    history_restricted: bool = False
    connections_a_minute: int = 50
