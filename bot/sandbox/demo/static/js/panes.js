// The conversation in the middle and the thread beside it.

import { composer } from "./composer.js";
import { h } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { avatar, message, repliesTo, status } from "./messages.js";
import { channelExamples, threadExamples } from "./samples.js";
import { channelOf, openChannel, show, state } from "./store.js";
import { home } from "./views.js";

export const channelIcon = ({ direct, shared }) =>
  direct ? avatar(state.workspace.bot.id) : icon(shared ? "shared" : "hash");

export function channelPane() {
  const channel = channelOf(state.channel);
  const messages = state.workspace.messages.filter((each) => each.channel === channel.id && !each.thread_ts);
  return h("main.pane", [
    h("header.pane-header", [
      iconButton("menu", "Channels and people", () => show({ drawer: true }), { class: "phone-only" }),
      h("h1", channelIcon(channel), channel.name),
      channel.direct ? tabs(channel) : h("span.topic", channel.topic),
    ]),
    state.tab === "home"
      ? home()
      : [
          list("channel", channel.id, [introduction(channel), messages.map((each) => message(each, "channel"))]),
          h("div.writing", channelExamples(channel), composer(channel, null)),
        ],
  ]);
}

export function threadPane() {
  const channel = channelOf(state.channel);
  const root = state.workspace.messages.find((each) => each.channel === channel.id && each.ts === state.thread);
  if (!root) return null;
  const replies = repliesTo(channel.id, root.ts);
  const count = replies.filter((reply) => !reply.private).length;
  return h("section.pane.thread", { "aria-label": "Thread" }, [
    h("header.pane-header", [
      h("h2", "Thread"),
      h("span.topic", `${channel.direct ? "" : "#"}${channel.name}`),
      iconButton("close", "Close thread", () => show({ thread: null })),
    ]),
    list("thread", root.ts, [
      message(root, "thread"),
      count > 0 && h("div.reply-count", count === 1 ? "1 reply" : `${count} replies`),
      replies.map((each) => message(each, "thread")),
    ]),
    h("div.writing", [
      status(channel.id, root.ts),
      threadExamples(channel, [root, ...replies]),
      composer(channel, root.ts),
    ]),
  ]);
}

function list(pane, id, children) {
  return h("div.messages", { key: `${state.workspace.me} ${id}`, "data-pane": pane, role: "log" }, children);
}

function tabs(channel) {
  const tab = (name, label) => {
    const onclick = () => openChannel(channel.id, { tab: name });
    return h("button", { type: "button", role: "tab", "aria-selected": String(state.tab === name), onclick }, label);
  };
  return h("div.tabs", { role: "tablist" }, tab("home", "Home"), tab("messages", "Messages"));
}

function introduction(channel) {
  return h("div.introduction", h("h2", channelIcon(channel), channel.name), h("p", channel.introduction));
}
