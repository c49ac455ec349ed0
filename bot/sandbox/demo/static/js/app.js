import { h, patch } from "./dom.js";
import { channelPane, threadPane } from "./panes.js";
import { sidebar } from "./sidebar.js";
import { channelOf, show, start, state } from "./store.js";
import { modal } from "./views.js";

const root = document.getElementById("app");

function page() {
  if (!state.workspace) return h("p.banner", "Connecting…");
  return [
    banner(),
    h("div.columns", [
      sidebar(),
      state.drawer && h("div.scrim", { onclick: () => show({ drawer: false }) }),
      h("div.panes", channelPane(), threadPane()),
    ]),
    modal(),
    state.dialog?.(),
    state.toast && h("div.toast", { role: "status" }, state.toast),
  ];
}

function banner() {
  if (!state.connected) return h("p.banner.warning", "The demo has stopped. Start it again, and open the address it prints.");
  const host = state.workspace.factql_host;
  if (host) {
    const rest = ` Questions go to ${host} with your key, and may cost money. Slack and HitKeep are stand-ins.`;
    return h("p.banner.warning", h("strong", "Your FactQL is answering."), rest);
  }
  return h("p.banner", h("strong", "The bot is real."), " Slack, FactQL and HitKeep are stand-ins with sample data.");
}

/** The end of a list, or the start of its last message if that is too tall to see whole. */
function newest(list) {
  return Math.min(list.scrollHeight - list.clientHeight, list.lastElementChild.offsetTop);
}

function openAwaitedThread() {
  if (!state.awaited) return;
  const { messages, statuses } = state.workspace;
  const begun = [...messages, ...statuses].some((each) => each.channel === state.channel && each.thread_ts === state.awaited);
  if (begun && !channelOf(state.channel).direct) Object.assign(state, { thread: state.awaited, awaited: null });
}

/** `follow` keeps up with new messages for a reader who was at the newest; `toEnd` takes a pane there. */
function draw({ follow, toEnd }) {
  openAwaitedThread();
  const lists = () => [...root.querySelectorAll(".messages")];
  const behind = new Map(lists().map((list) => [list, list.scrollTop < newest(list) - 24]));
  patch(root, page());
  for (const list of lists()) {
    const keepsUp = !behind.has(list) || list.dataset.pane === toEnd || (follow && !behind.get(list));
    if (keepsUp) list.scrollTop = Math.max(list.scrollTop, newest(list));
  }
}

const closeMenu = () => state.menu && show({ menu: null });
addEventListener("click", closeMenu);
addEventListener("wheel", closeMenu, { passive: true });
addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());
start(draw);
