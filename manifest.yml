_metadata:
  major_version: 1
display_information:
  name: factbot
  description: Ask a data question in Slack and watch one message become the answer
  background_color: "#1f2a44"
features:
  bot_user:
    display_name: factbot
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /ask
      description: Ask a data question
      usage_hint: "revenue by month | public: top 5 customers | help"
      should_escape: true
  shortcuts:
    - name: Ask about this
      type: message
      callback_id: ask_about
      description: Turn this message into a data question
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - mpim:history
      - mpim:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
