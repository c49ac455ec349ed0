// Slack's mrkdwn and its <…> tokens, as views.

import { h } from "./dom.js";
import { channelOf, openChannel, personOf, state, toast } from "./store.js";

const TOKEN = /<([^<>]+)>/g;
const SPAN = /```([^]+?)```|`([^`\n]+)`|<([^<>]+)>|(?<![\p{L}\p{N}])([*_~])(\S(?:[^\n]*?\S)??)\4(?![\p{L}\p{N}])/gu;
const STYLES = { "*": "strong", _: "em", "~": "s" };
const EMOJI = {
  warning: "⚠️",
  white_check_mark: "✅",
  hourglass_flowing_sand: "⏳",
  bell: "🔔",
  lock: "🔒",
  wave: "👋",
  "+1": "👍",
  "-1": "👎",
  tada: "🎉",
  pray: "🙏",
};

const unescape = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
export const emoji = (name) => (Object.hasOwn(EMOJI, name) ? EMOJI[name] : `:${name}:`);
const withEmoji = (text) => text.replace(/:([a-z_]+|[+-]1):/g, (_, name) => emoji(name));

export function textObject(object) {
  if (!object) return null;
  if (object.type === "mrkdwn") return mrkdwn(object.text);
  return object.emoji === false ? object.text : withEmoji(object.text);
}

export function mrkdwn(text) {
  return text.split(/((?:^(?:>|&gt;).*\n?)+)/m).map((part, position) => {
    if (position % 2 === 0) return spans(part);
    return h("blockquote", spans(part.replace(/^(?:>|&gt;) ?/gm, "").trimEnd()));
  });
}

function spans(text) {
  const views = [];
  let end = 0;
  for (const found of text.matchAll(SPAN)) {
    const [whole, block, code, inside, mark, styled] = found;
    views.push(withEmoji(unescape(text.slice(end, found.index))));
    if (block) views.push(h("pre", asTyped(block.replace(/^\n|\n$/g, ""))));
    else if (code) views.push(h("code", asTyped(code)));
    else if (inside) views.push(token(inside));
    else views.push(h(STYLES[mark], spans(styled)));
    end = found.index + whole.length;
  }
  return [...views, withEmoji(unescape(text.slice(end)))];
}

function token(inside) {
  const [target, label] = inside.split(/\|(.*)/s).map(unescape);
  if (target.startsWith("@")) return userMention(target.slice(1));
  if (target.startsWith("#")) return channelMention(target.slice(1));
  if (target.startsWith("!date^")) return date(...target.split("^").slice(1, 3), label);
  if (target.startsWith("!")) return h("span.mention", label ?? `@${target.slice(1)}`);
  return link(target, label ?? target);
}

/** What a person would have typed to get this text. */
export function asTyped(text) {
  const plain = text.replace(TOKEN, (_, inside) => {
    const [target, label] = inside.split(/\|(.*)/s);
    if (target.startsWith("@")) return `@${personOf(target.slice(1)).handle}`;
    if (target.startsWith("#")) return `#${channelOf(target.slice(1))?.name ?? label}`;
    return label ?? target.replace(/^!/, "@");
  });
  return unescape(plain);
}

export const userMention = (id) => h("span.mention", `@${personOf(id).name}`);

export function channelMention(id) {
  return h("button.mention", { type: "button", onclick: () => channelOf(id) && openChannel(id) }, [
    `#${channelOf(id)?.name ?? "private-channel"}`,
  ]);
}

export function link(url, label) {
  return h("a", { href: isWebAddress(url) && url, title: url, onclick: (event) => visit(url, event) }, label);
}

const isWebAddress = (url) => /^(https?:\/\/|mailto:)/i.test(url);

/** A link to a message opens it here, as in Slack. Any other opens in a new tab. */
export function visit(url, event) {
  event?.preventDefault();
  if (!isWebAddress(url)) return;
  if (url.startsWith(state.workspace.hitkeep_pages)) {
    return toast(`This opens ${new URL(url).pathname} in HitKeep. The stand-in has no pages to show.`);
  }
  const [, channel, seconds, fraction] = url.match(/\/archives\/(\w+)\/p(\d+)(\d{6})/) ?? [];
  if (!channelOf(channel)) return void window.open(url, "_blank", "noopener,noreferrer");
  const ts = `${seconds}.${fraction}`;
  const message = state.workspace.messages.find((each) => each.channel === channel && each.ts === ts);
  openChannel(channel, { thread: message?.thread_ts ?? ts });
}

export const clock = (moment) => moment.toLocaleTimeString("en-US", { hour: "numeric", minute: "2-digit" });

export function date(seconds, format, fallback) {
  const moment = new Date(seconds * 1000);
  const day = (options) => moment.toLocaleDateString("en-US", options);
  const midnight = (when) => new Date(when).setHours(0, 0, 0, 0);
  const nearby = ["yesterday", "today", "tomorrow"][Math.round((midnight(moment) - midnight(Date.now())) / 864e5) + 1];
  const forms = {
    date: day({ dateStyle: "long" }),
    date_short: day({ dateStyle: "medium" }),
    date_long: day({ dateStyle: "full" }),
    date_num: moment.toLocaleDateString("sv"),
    time: clock(moment),
    time_secs: moment.toLocaleTimeString("en-US"),
  };
  const text = format.replace(/\{(\w+?)(_pretty)?\}/g, (whole, name, pretty) => {
    return (pretty && nearby) || (forms[name] ?? whole);
  });
  return text.includes("{") ? fallback : text;
}
