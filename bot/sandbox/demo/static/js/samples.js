// What the demo adds to a workspace: things to try, and the sample sign-ins.

import { say } from "./composer.js";
import { closeDialog, dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { personOf, show, state, toast } from "./store.js";

const QUESTIONS = [
  "Top 5 customers by spend",
  "Revenue by month this year",
  "How many orders today?",
  "Monthly revenue by region last year",
  "hitkeep: visitors by day",
];
const FOLLOW_UPS = ["and last month?", "by region", "only Furniture"];

export function examples(channel, thread) {
  const mention = `@${state.workspace.bot.handle} `;
  let texts = FOLLOW_UPS;
  if (!thread && channel.direct) texts = [...QUESTIONS, "help"];
  else if (!thread && !channel.has_bot) texts = QUESTIONS.slice(0, 3).map((text) => `/ask ${text}`);
  else if (!thread) texts = [...QUESTIONS.map((text) => mention + text), "/ask Units by category", "/ask help"];
  const example = (text) =>
    h("button.example", { type: "button", onclick: () => say(text, channel, thread) }, text.replace(mention, ""));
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
