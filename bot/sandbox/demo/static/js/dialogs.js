// What floats above the page: menus, confirmations and the frame that modals share.

import { h } from "./dom.js";
import { iconButton } from "./icons.js";
import { textObject } from "./markup.js";
import { show, state } from "./store.js";

/** A "…" button with a list of `{label, run, danger}`. */
export function menu(key, label, items) {
  const open = state.menu === key;
  const toggle = (event) => {
    event.stopPropagation();
    show({ menu: open ? null : key });
  };
  const item = ({ label, run, danger }) =>
    h("button", { type: "button", role: "menuitem", class: danger && "danger", onclick: run }, label);
  return h("span.menu-anchor", [
    iconButton("more", label, toggle, { "aria-haspopup": "menu", "aria-expanded": String(open) }),
    open && h("div.menu", { role: "menu", mounted: placeMenu }, items.map(item)),
  ]);
}

function placeMenu(node) {
  const anchor = node.parentNode.getBoundingClientRect();
  const fitsBelow = anchor.bottom + node.offsetHeight + 8 < innerHeight;
  node.style.top = `${fitsBelow ? anchor.bottom + 4 : anchor.top - node.offsetHeight - 4}px`;
  node.style.left = `${Math.max(8, anchor.right - node.offsetWidth)}px`;
  node.firstChild.focus({ preventScroll: true });
}

export function dialog({ key, title, body, closeLabel, close, submitLabel, submit, style = "primary", busy }) {
  const instead = (run) => (event) => {
    event.preventDefault();
    run();
  };
  const mounted = (node) => {
    node.showModal();
    (node.querySelector("[autofocus]") ?? node.querySelector(".field, footer :last-child"))?.focus();
  };
  return h("dialog", { key, "aria-label": title, mounted, oncancel: instead(close) }, [
    h("form", { onsubmit: instead(submit ?? close) }, [
      h("header", h("h2", title), iconButton("close", "Close", close)),
      h("div.dialog-body", body),
      h("footer", [
        closeLabel && h("button.button", { type: "button", onclick: close }, closeLabel),
        submitLabel && h("button.button", { class: style, disabled: busy }, submitLabel),
      ]),
    ]),
  ]);
}

export const closeDialog = () => show({ dialog: null });

/** Runs at once, or after a yes if there is a Block Kit `confirm` object. */
export function confirmFirst(confirm, run) {
  if (!confirm) return run();
  const submit = () => {
    closeDialog();
    run();
  };
  const view = () =>
    dialog({
      key: "confirm",
      title: confirm.title.text,
      body: textObject(confirm.text),
      closeLabel: confirm.deny.text,
      close: closeDialog,
      submitLabel: confirm.confirm.text,
      submit,
      style: confirm.style,
    });
  show({ dialog: view });
}
