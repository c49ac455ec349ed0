import { blocks } from "./blocks/index.js";
import { isEnter } from "./composer.js";
import { confirmFirst, menu } from "./dialogs.js";
import { h } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { asTyped, clock, mrkdwn } from "./markup.js";
import { signInHelp } from "./samples.js";
import { change, personOf, send, show, state } from "./store.js";

const plain = (text) => ({ type: "plain_text", text });
const DELETE = {
  title: plain("Delete message"),
  text: plain("Delete this message? This can't be undone."),
  confirm: plain("Delete"),
  deny: plain("Cancel"),
  style: "danger",
};

export function avatar(id) {
  const { bot, people } = state.workspace;
  if (id === bot.id) return h("img.avatar", { src: "static/factbot.svg", alt: "" });
  const position = people.findIndex((person) => person.id === id);
  return h("span.avatar", { class: `avatar-${position}`, "aria-hidden": "true" }, personOf(id).name[0]);
}

export const repliesTo = (channel, ts) =>
  state.workspace.messages.filter((each) => each.channel === channel && each.thread_ts === ts);

export function status(channel, ts) {
  const found = state.workspace.statuses.find((each) => each.channel === channel && each.thread_ts === ts);
  return found && h("div.status", { role: "status" }, h("strong", state.workspace.bot.name), ` ${found.text}`);
}

/** `pane` is "channel" or "thread": a thread's first message is drawn in both. */
export function message(item, pane) {
  const key = `${pane} ${item.channel} ${item.ts}`;
  const fromBot = item.user === state.workspace.bot.id;
  const look = `${fromBot ? "from-bot" : ""} ${item.private ? "private" : ""}`;
  return h("article.message", { key, class: look }, [
    item.private && h("div.only-you", icon("eye"), "Only visible to you"),
    item.deleted ? h("span.avatar.gone", icon("trash")) : avatar(item.user),
    h("div.message-body", [
      !item.deleted &&
        h("div.byline", [
          h("strong", personOf(item.user).name),
          fromBot && h("span.badge", "APP"),
          h("time", clock(new Date(item.ts * 1000))),
        ]),
      state.editing?.key === key ? editor(item) : content(item, key),
      item.files.map(file),
      signInHelp(item.blocks),
      pane === "channel" && [replySummary(item), status(item.channel, item.ts)],
    ]),
    !item.private && !item.deleted && toolbar(item, key, pane),
  ]);
}

function content(item, key) {
  if (item.deleted) return h("div.text.quiet", "This message was deleted.");
  if (!item.blocks?.length) {
    return h("div.text", mrkdwn(item.text), item.edited && h("span.edited", " (edited)"));
  }
  const act = (_, element, value) =>
    send("click", { channel: item.channel, ts: item.ts, action_id: element.action_id, value });
  return h("div.blocks", blocks(item.blocks, { key, root: key, act }));
}

function file({ id, name, size, deleted }) {
  if (deleted) return h("div.quiet", "This file was deleted.");
  const amount = size < 1000 ? `${size} bytes` : `${(size / 1000).toFixed(1)} kB`;
  return h("a.file", { href: `files/${encodeURIComponent(id)}`, download: name }, [
    icon("file"),
    h("span", h("strong", name), h("small", `${amount} · Download`)),
  ]);
}

function replySummary({ channel, ts }) {
  const replies = repliesTo(channel, ts).filter((reply) => !reply.private);
  if (!replies.length) return null;
  return h("button.replies", { type: "button", onclick: () => show({ thread: ts }) }, [
    [...new Set(replies.map(({ user }) => user))].map(avatar),
    h("strong", replies.length === 1 ? "1 reply" : `${replies.length} replies`),
    h("span", `Last reply at ${clock(new Date(replies.at(-1).ts * 1000))}`),
  ]);
}

function toolbar(item, key, pane) {
  const which = { channel: item.channel, ts: item.ts };
  const items = [{ label: "Ask about this", run: () => send("shortcut", which) }];
  if (item.user === state.workspace.me) {
    items.push(
      { label: "Edit message", run: () => show({ editing: { key, text: asTyped(item.text) } }) },
      { label: "Delete message…", danger: true, run: () => confirmFirst(DELETE, () => send("delete", which)) },
    );
  }
  return h("div.toolbar", [
    pane === "channel" && iconButton("thread", "Open thread", () => show({ thread: item.ts })),
    menu(key, "More actions", items),
  ]);
}

function editor({ channel, ts }) {
  const stop = () => show({ editing: null });
  const save = async (event) => {
    event.preventDefault();
    if (await send("edit", { channel, ts, text: state.editing.text })) stop();
  };
  return h("form.editor", { onsubmit: save }, [
    h("textarea.field", {
      "aria-label": "Edit message",
      value: state.editing.text,
      mounted: (node) => node.focus(),
      oninput: ({ target }) => change(state.editing, { text: target.value }),
      onkeydown: (event) => {
        if (event.key === "Escape") stop();
        else if (isEnter(event)) save(event);
      },
    }),
    h("button.button", { type: "button", onclick: stop }, "Cancel"),
    h("button.button.primary", "Save"),
  ]);
}
