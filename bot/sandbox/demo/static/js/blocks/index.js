// Block Kit, as views. A `surface` is the message, modal or Home that holds the blocks:
// `{key, act(block, element, value), errors}`.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { textObject } from "../markup.js";
import { change, memory } from "../store.js";
import { chart } from "./charts.js";
import { control } from "./controls.js";
import { field } from "./fields.js";
import { richText } from "./rich_text.js";
import { dataTable, table } from "./tables.js";

const BLOCKS = {
  section,
  container,
  image,
  input: field,
  table,
  data_table: dataTable,
  data_visualization: chart,
  rich_text: richText,
  header: (block) => h("h3", textObject(block.text)),
  divider: () => h("hr"),
  context: (block) => block.elements.map((item) => (item.type === "image" ? picture(item) : h("span", textObject(item)))),
  actions: controls,
  context_actions: controls,
};

export function blocks(list, surface) {
  // A block_id is new on each edit, so a block is known by its kind, its title and its place among its like.
  const seen = new Map();
  return list.map((block) => {
    const kind = `${block.type} ${block.type === "input" ? block.block_id : (block.title?.text ?? "")}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    const key = `${surface.key}/${kind} ${seen.get(kind)}`;
    const draw = BLOCKS[block.type] ?? (() => h("em", `This page can't draw a ${block.type} block.`));
    return h("div.block", { key, class: `block-${block.type}` }, draw(block, surface, key));
  });
}

function section(block, surface) {
  const { text, fields, accessory } = block;
  return [
    h("div.section-text", textObject(text), fields && h("div.fields", fields.map((each) => h("div", textObject(each))))),
    accessory && (accessory.type === "image" ? picture(accessory) : control(accessory, block, surface)),
  ];
}

function controls(block, surface) {
  return block.elements.map((element) => control(element, block, surface));
}

function container(block, surface, key) {
  const fold = memory(key);
  const open = !block.is_collapsible || (fold.open ?? !block.default_collapsed);
  const title = [
    h("strong", block.title ? textObject(block.title) : richText(block.rich_text_title)),
    block.subtitle && h("span.subtitle", textObject(block.subtitle)),
  ];
  const toggle = { type: "button", "aria-expanded": String(open), onclick: () => change(fold, { open: !open }) };
  return [
    block.is_collapsible ? h("button.fold", toggle, icon("right"), title) : h("div.fold", title),
    h("div.folded", { hidden: !open }, blocks(block.child_blocks, { ...surface, key })),
  ];
}

function image(block) {
  return h("figure", block.title && h("figcaption", textObject(block.title)), picture(block));
}

/** Only uploads are shown, so that the page never reaches out to the network. */
function picture({ slack_file: file, alt_text: alt }) {
  return file?.id ? h("img", { src: `files/${encodeURIComponent(file.id)}`, alt }) : h("em", alt);
}
