// Elements that hold a value. As in Slack, what was entered stays while block_id and action_id do.

import { h } from "../dom.js";
import { textObject } from "../markup.js";
import { change, memory, state } from "../store.js";

const FIELDS = {
  plain_text_input: (element, props) =>
    h(element.multiline ? "textarea" : "input", {
      ...props,
      rows: element.multiline && 4,
      minlength: element.min_length,
      maxlength: element.max_length,
    }),
  number_input: (element, props) =>
    h("input", { ...props, inputmode: "decimal", pattern: element.is_decimal_allowed ? "-?\\d*\\.?\\d+" : "-?\\d+" }),
  timepicker: (element, props) => [
    h("input", { ...props, type: "time" }),
    element.timezone && h("div.hint", `Time zone: ${element.timezone}`),
  ],
  static_select: (element, props) =>
    select(props, options(element).map(({ value, text }) => [value, text.text])),
  conversations_select: (element, props) =>
    select(props, conversations(element.filter).map(({ id, name, direct }) => [id, direct ? name : `# ${name}`])),
  radio_buttons: radios,
};
const TYPED = ["plain_text_input", "number_input"];

const options = (element) => element.options ?? element.option_groups.flatMap((group) => group.options);
const entry = (element, block, surface) => memory(`${surface.root}/${block.block_id}/${element.action_id}`);

function valueOf(element, block, surface) {
  const { initial_value, initial_option, initial_time, initial_conversation } = element;
  const initial = initial_value ?? initial_option?.value ?? initial_time ?? initial_conversation ?? "";
  return entry(element, block, surface).value ?? initial;
}

/** The value of each input block, by block_id. */
export function enteredValues(blocks, surface) {
  const inputs = blocks.filter(({ type }) => type === "input");
  return Object.fromEntries(inputs.map((block) => [block.block_id, valueOf(block.element, block, surface)]));
}

export function field(block, surface, key) {
  const error = surface.errors?.[block.block_id];
  const props = { id: key, required: !block.optional, "aria-invalid": error && "true", "aria-label": block.label.text };
  return [
    h("label.label", { for: key }, textObject(block.label), block.optional && h("span.optional", " (optional)")),
    fieldElement(block.element, block, surface, props),
    error && h("div.error", { role: "alert" }, error),
    block.hint && h("div.hint", textObject(block.hint)),
  ];
}

export function fieldElement(element, block, surface, props = {}) {
  const draw = FIELDS[element.type];
  if (!draw) return h("em", `This page can't draw a ${element.type} element.`);
  const act = ({ target }) => {
    if (block.type !== "input" || block.dispatch_action) surface.act(block, element, target.value);
  };
  const actOnEnter = (event) => {
    if (event.key !== "Enter" || !block.dispatch_action) return;
    event.preventDefault();
    act(event);
  };
  const oninput = ({ target }) => {
    delete surface.errors?.[block.block_id];
    change(entry(element, block, surface), { value: target.value });
  };
  return draw(element, {
    ...props,
    ...(TYPED.includes(element.type) ? { onkeydown: actOnEnter } : { onchange: act }),
    class: "field",
    value: valueOf(element, block, surface),
    placeholder: element.placeholder?.text,
    autofocus: element.focus_on_load,
    oninput,
  });
}

function select({ placeholder, ...props }, choices) {
  const blank = h("option", { value: "", disabled: props.required }, placeholder ?? "Select an item");
  return h("select", props, blank, choices.map(([value, label]) => h("option", { value }, label)));
}

function conversations({ include, exclude_external_shared_channels: onlyOurs } = {}) {
  return state.workspace.channels.filter(
    ({ direct, shared }) => (include?.includes(direct ? "im" : "public") ?? true) && !(shared && onlyOurs),
  );
}

function radios(element, { id, value, required, oninput, onchange, "aria-label": label }) {
  const radio = (option) =>
    h("label.radio", [
      h("input", { type: "radio", name: id, value: option.value, checked: option.value === value, required, oninput, onchange }),
      h("span", textObject(option.text), option.description && h("span.hint", textObject(option.description))),
    ]);
  return h("div", { role: "radiogroup", "aria-label": label }, element.options.map(radio));
}
