import { h } from "./dom.js";
import { icon } from "./icons.js";
import { avatar } from "./messages.js";
import { channelIcon } from "./panes.js";
import { showSignIns } from "./samples.js";
import { memory, openChannel, send, state, switchTo, toast } from "./store.js";

export function sidebar() {
  const { name, channels, people, shop_day: day } = state.workspace;
  const direct = channels.find((channel) => channel.direct);
  return h("nav.sidebar", { class: state.drawer && "open", "aria-label": "Workspace" }, [
    h("div.workspace", name),
    h("h2", "Channels"),
    channels.filter((channel) => !channel.direct).map(channelRow),
    h("h2", "Apps"),
    channelRow(direct),
    row(state.tab === "home", () => openChannel(direct.id, { tab: "home" }), icon("home"), "App Home"),
    h("div.spacer"),
    h("h2", "Demo"),
    day && row(false, moveOn, icon("calendar"), h("span", "Move the shop on a day", h("small", `It is ${spoken(day)}`))),
    row(false, showSignIns, icon("key"), "HitKeep sign-ins"),
    h("h2", "You are"),
    people.map(personRow),
  ]);
}

function row(current, onclick, ...children) {
  return h("button.row", { type: "button", "aria-current": current && "true", onclick }, children);
}

function channelRow(channel) {
  const current = state.channel === channel.id && state.tab === "messages";
  const { messages, me } = state.workspace;
  const theirs = messages.filter((each) => each.channel === channel.id && each.user !== me && !each.thread_ts);
  const read = memory(`read ${channel.id}`, { ts: channel.direct ? "" : (theirs.at(-1)?.ts ?? "") });
  if (current) read.ts = theirs.at(-1)?.ts ?? "";
  const unread = theirs.filter(({ ts }) => ts > read.ts).length;
  const badge = unread > 0 && h("span.unread", { "aria-label": `${unread} unread` }, unread);
  return row(current, () => openChannel(channel.id), channelIcon(channel), channel.name, badge);
}

function personRow({ id, name, admin }) {
  const props = { type: "button", "aria-pressed": String(id === state.workspace.me), onclick: () => switchTo(id) };
  return h("button.row.person", props, avatar(id), h("span", name, h("small", admin ? "Admin" : "Member")));
}

async function moveOn() {
  const reply = await send("advance_day");
  if (reply) toast(`It is now ${spoken(reply.shop_day)} in the shop, with new orders. Ask again to see what changed.`);
}

const spoken = (day) => new Date(day).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" });
