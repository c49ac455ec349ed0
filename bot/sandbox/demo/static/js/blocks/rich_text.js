import { h } from "../dom.js";
import { channelMention, date, emoji, link, userMention } from "../markup.js";

const STYLES = { code: "code", bold: "strong", italic: "em", strike: "s", underline: "u" };
const SQL_KEYWORDS =
  "all and as asc between by case cast cross current_date delete desc distinct else end except exists false " +
  "filter from full group having ilike in inner insert intersect interval is join left like limit not null " +
  "offset on or order outer over partition right select set then true union update using values when where with";
const SQL = new RegExp(
  [
    String.raw`(?<comment>--.*|/\*[^]*?\*/)`,
    String.raw`(?<string>'(?:[^']|'')*')`,
    String.raw`(?<name>"[^"]*")`,
    String.raw`(?<keyword>\b(?:${SQL_KEYWORDS.replaceAll(" ", "|")})\b)`,
    String.raw`(?<number>\b\d+(?:\.\d+)?\b)`,
    String.raw`(?<function>\b\w+(?=\())`,
  ].join("|"),
  "gi",
);
const DIFF = /(?<added>^\+.*)|(?<removed>^-.*)|(?<comment>^@@.*)/gm;
const LANGUAGES = new Map([
  ["sql", SQL],
  ["diff", DIFF],
]);

const PARTS = {
  rich_text_section: (part) => h("div.paragraph", part.elements.map(inline)),
  rich_text_quote: (part) => h("blockquote", part.elements.map(inline)),
  rich_text_list: list,
  rich_text_preformatted: preformatted,
};

const INLINE = {
  text: (element) => element.text,
  link: (element) => link(element.url, element.text ?? element.url),
  user: (element) => userMention(element.user_id),
  channel: (element) => channelMention(element.channel_id),
  usergroup: (element) => h("span.mention", `@${element.usergroup_id}`),
  broadcast: (element) => h("span.mention", `@${element.range}`),
  date: (element) => date(element.timestamp, element.format, element.fallback),
  color: (element) => element.value,
  emoji: ({ name, unicode }) =>
    unicode ? String.fromCodePoint(...unicode.split("-").map((point) => parseInt(point, 16))) : emoji(name),
};

export const richText = (block) => block.elements.map((part) => PARTS[part.type]?.(part));

function inline(element) {
  const styles = Object.keys(STYLES).filter((name) => element.style?.[name]);
  return styles.reduce((inner, name) => h(STYLES[name], inner), INLINE[element.type]?.(element) ?? "");
}

function list({ style, indent = 0, offset = 0, border, elements }) {
  const items = elements.map((item) => h("li", item.elements.map(inline)));
  const view = h(style === "ordered" ? "ol" : "ul", { class: `indent-${Math.min(indent, 4)}`, start: offset + 1 }, items);
  return border ? h("blockquote", view) : view;
}

function preformatted({ language, elements }) {
  const grammar = LANGUAGES.get(language);
  const parts = elements.map((each) => (grammar && each.type === "text" ? highlight(each.text, grammar) : inline(each)));
  return h("pre", { class: grammar && "highlighted", tabindex: 0 }, parts);
}

function highlight(code, grammar) {
  const views = [];
  let end = 0;
  for (const found of code.matchAll(grammar)) {
    const kind = Object.keys(found.groups).find((name) => found.groups[name] !== undefined);
    views.push(code.slice(end, found.index), h("span", { class: `code-${kind}` }, found[0]));
    end = found.index + found[0].length;
  }
  return [...views, code.slice(end)];
}
