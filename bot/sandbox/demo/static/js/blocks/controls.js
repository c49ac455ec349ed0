// Elements that act when pressed.

import { confirmFirst, menu } from "../dialogs.js";
import { h } from "../dom.js";
import { iconButton } from "../icons.js";
import { textObject, visit } from "../markup.js";
import { change, memory, state } from "../store.js";
import { fieldElement } from "./fields.js";

const CONTROLS = { button, overflow, feedback_buttons: feedback, icon_button: iconControl };

export function control(element, block, surface) {
  const draw = CONTROLS[element.type];
  if (!draw) return fieldElement(element, block, surface);
  const press = (choice) =>
    confirmFirst(element.confirm, () => {
      if (choice.url) visit(choice.url);
      surface.act(block, element, choice.value);
    });
  return draw(element, press, `${surface.key}/${element.action_id}`, block);
}

function button(element, press) {
  const props = { type: "button", class: element.style, "aria-label": element.accessibility_label };
  return h("button.button", { ...props, onclick: () => press(element) }, textObject(element.text));
}

function overflow(element, press, key, block) {
  const items = element.options.map((option) => ({ label: textObject(option.text), run: () => press(option) }));
  return menu(`${key}/${block.block_id}`, "More options", items);
}

function feedback(element, press, key) {
  const reader = memory(key);
  return Object.entries({ up: element.positive_button, down: element.negative_button }).map(([name, choice]) => {
    const rate = () => {
      change(reader, { chosen: name });
      press(choice);
    };
    return iconButton(name, choice.text.text, rate, { "aria-pressed": String(reader.chosen === name) });
  });
}

function iconControl(element, press) {
  const visible = element.visible_to_user_ids?.includes(state.workspace.me) ?? true;
  return visible && iconButton(element.icon, element.text.text, () => press(element));
}
