import { h } from "./dom.js";
import { iconButton } from "./icons.js";
import { change, memory, send, show, state, toast } from "./store.js";

/** Sends text as typed. Gives whether it went. */
export async function say(text, channel, thread) {
  const reply = await send("say", { channel: channel.id, thread_ts: thread, text });
  if (!reply) return false;
  if (reply.notice) toast(reply.notice);
  show({ awaited: thread ? null : reply.ts }, { toEnd: thread ? "thread" : "channel" });
  return true;
}

export function composer(channel, thread) {
  const key = `draft ${channel.id} ${thread}`;
  const draft = memory(key, { text: "", choice: 0 });
  const label = thread ? "Reply in thread" : `Message ${channel.direct ? "" : "#"}${channel.name}`;
  const offers = completions(draft.text, thread);
  const write = (text) => change(draft, { text, choice: 0 });
  const complete = (offer) => write(draft.text.replace(/\S+$/, `${offer.word} `));

  const submit = async (event) => {
    event.preventDefault();
    const text = draft.text;
    if (!text.trim()) return;
    write("");
    if (!(await say(text, channel, thread)) && !draft.text) write(text);
  };
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: offers.length - 1 }[event.key];
    if (offers.length && (step !== undefined || isEnter(event) || event.key === "Tab")) {
      event.preventDefault();
      if (step === undefined) complete(offers[draft.choice]);
      else change(draft, { choice: (draft.choice + step) % offers.length });
    } else if (isEnter(event)) submit(event);
  };
  const offerView = (offer, position) => {
    const props = { role: "option", "aria-selected": String(position === draft.choice) };
    const onmousedown = (event) => {
      event.preventDefault();
      complete(offer);
    };
    return h("div", { ...props, onmousedown }, h("strong", offer.word), h("span", offer.about));
  };

  return h("form.composer", { key, onsubmit: submit }, [
    offers.length > 0 && h("div.completions", { role: "listbox" }, offers.map(offerView)),
    h("textarea", {
      rows: 1,
      placeholder: label,
      "aria-label": label,
      value: draft.text,
      oninput: ({ target }) => write(target.value),
      onkeydown,
      mounted: focusWithKeyboard,
    }),
    iconButton("send", "Send", null, { type: "submit", class: "send", disabled: !draft.text.trim() }),
  ]);
}

/** Not on a phone, where the keyboard would cover the answer, and not in the middle of other typing. */
function focusWithKeyboard(node) {
  if (matchMedia("(hover: hover)").matches && !document.activeElement.value) node.focus();
}

export const isEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;

function completions(text, thread) {
  const { bot, people } = state.workspace;
  const word = text.split(/\s/).at(-1).toLowerCase();
  const offers = [bot, ...people].map(({ handle, name }) => ({ word: `@${handle}`, about: name }));
  if (!thread && word.length === text.length) offers.push({ word: "/ask", about: "Ask a data question privately" });
  return offers.filter((offer) => word && offer.word !== word && offer.word.startsWith(word));
}
