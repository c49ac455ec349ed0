// What the demo adds to a workspace: things to try, and the sample sign-ins.

import { say } from "./composer.js";
import { closeDialog, dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { personOf, show, state, toast } from "./store.js";

const QUESTIONS = [
  "Top 5 customers by spend",
  "Revenue by month for the last 9 months",
  "How many orders today?",
  "hitkeep: why did sign-ups dip?",
];
const FOLLOW_UPS = ["and last month?", "by region", "top 3 products"];
const HITKEEP_FOLLOW_UPS = ["by country", "by page", "visits by day"];

export function channelExamples(channel) {
  if (channel.direct) return examples([...QUESTIONS, FOLLOW_UPS[0], "help"], channel, null, false);
  if (!channel.has_bot) return examples(QUESTIONS.map((text) => `/ask ${text}`), channel, null, false);
  return examples([...QUESTIONS, "/ask Units by category", "/ask help"], channel, null, true);
}

/** `messages` is the whole thread. Someone who joins it has to mention the bot, as in Slack. */
export function threadExamples(channel, messages) {
  const { bot, me } = state.workspace;
  const answer = messages.findLast(({ user }) => user === bot.id);
  if (!answer) return null;
  const texts = JSON.stringify(answer.blocks).includes("HitKeep") ? HITKEEP_FOLLOW_UPS : FOLLOW_UPS;
  return examples(texts, channel, messages[0].ts, !channel.direct && !messages.some(({ user }) => user === me));
}

function examples(texts, channel, thread, mention) {
  const example = (text) => {
    const typed = mention && !text.startsWith("/") ? `@${state.workspace.bot.handle} ${text}` : text;
    return h("button.example", { type: "button", onclick: () => say(typed, channel, thread) }, text);
  };
  return h("div.examples", { role: "group", "aria-label": "Examples" }, h("span", "Try"), texts.map(example));
}

/** Shown under anything that links to the bot's sign-in page. */
export function signInHelp(blocks) {
  const { me, sign_ins: signIns, sign_in_page: page } = state.workspace;
  if (!JSON.stringify(blocks ?? []).includes(page)) return null;
  return h("aside.demo-note", h("strong", icon("key"), "Demo: your sample HitKeep sign-in"), credentials(signIns[me]));
}

export function showSignIns() {
  const body = () => [
    h("p", "Start a question with ", h("code", "hitkeep:"), " and the bot sends you a link to its sign-in page."),
    Object.entries(state.workspace.sign_ins).map(([id, signIn]) =>
      h("aside.demo-note", h("strong", personOf(id).name), credentials(signIn)),
    ),
  ];
  const title = "Sample HitKeep sign-ins";
  show({ drawer: false, dialog: () => dialog({ key: title, title, body: body(), closeLabel: "Done", close: closeDialog }) });
}

function credentials(signIn) {
  const copy = (name, value) => navigator.clipboard.writeText(value).then(() => toast(`${name} copied.`));
  return h("dl", Object.entries(signIn).map(([name, value]) => [
    h("dt", name),
    h("dd", h("button.copy", { type: "button", title: `Copy: ${name}`, onclick: () => copy(name, value) }, value)),
  ]));
}
