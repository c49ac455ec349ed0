// The bot's own surfaces: its modals and App Home.

import { enteredValues } from "./blocks/fields.js";
import { blocks } from "./blocks/index.js";
import { dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { signInHelp } from "./samples.js";
import { change, memory, send, state } from "./store.js";

function surfaceOf(view) {
  const surface = {
    key: view.id,
    root: view.id,
    errors: memory(view.id, { errors: {} }).errors,
    act: (block, element, value) =>
      send("act_in_view", {
        surface: view.type,
        block_id: block.block_id,
        action_id: element.action_id,
        value,
        values: enteredValues(view.blocks, surface),
      }),
  };
  return surface;
}

export function modal() {
  const view = state.workspace.modal;
  if (!view) return null;
  const surface = surfaceOf(view);
  const form = memory(view.id);
  const submit = async () => {
    change(form, { busy: true });
    const reply = await send("submit_modal", { values: enteredValues(view.blocks, surface) });
    change(form, { busy: false, errors: reply?.errors ?? {} });
    document.querySelector("dialog .error")?.scrollIntoView({ block: "nearest" });
  };
  return dialog({
    key: view.id,
    title: view.title.text,
    body: [blocks(view.blocks, surface), signInHelp(view.blocks)],
    closeLabel: view.close?.text,
    close: () => send("close_modal"),
    submitLabel: view.submit?.text,
    submit: view.submit && submit,
    busy: form.busy,
  });
}

export function home() {
  const view = state.workspace.home;
  const content = view ? [blocks(view.blocks, surfaceOf(view)), signInHelp(view.blocks)] : h("p.quiet", "Loading…");
  return h("div.home", { key: `home ${state.workspace.me}` }, h("div.home-blocks", content));
}
