// What the page knows: the workspace as the server last sent it, and what this reader has open.

export const state = {
  workspace: null,
  connected: true,
  person: sessionStorage.getItem("person") ?? "",
  channel: null,
  tab: "messages",
  thread: null,
  awaited: null, // a question whose thread opens as soon as the bot speaks in it
  drawer: false,
  menu: null,
  dialog: null,
  editing: null,
  toast: "",
};

const memories = new Map();
let draw;
let socket;
let toastTimer;

/** A reader's own state for one thing on the page, such as a table's sort. It outlives edits. */
export function memory(key, initial = {}) {
  const name = `${state.workspace.me}/${key}`;
  if (!memories.has(name)) memories.set(name, initial);
  return memories.get(name);
}

export function change(target, values, how = {}) {
  Object.assign(target, values);
  draw(how);
}

export const show = (values, how) => change(state, values, how);

export function start(drawPage) {
  draw = drawPage;
  connect();
}

export function switchTo(person) {
  sessionStorage.setItem("person", person);
  Object.assign(state, { person, awaited: null, menu: null, editing: null, drawer: false });
  socket.onclose = socket.onmessage = null;
  socket.close();
  connect();
}

function connect() {
  const query = new URLSearchParams({ person: state.person, zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
  socket = new WebSocket(`ws://${location.host}/api/live?${query}`);
  socket.onmessage = ({ data }) => {
    const workspace = JSON.parse(data);
    const arrived = workspace.me !== state.workspace?.me;
    if (!workspace.channels.some(({ id }) => id === state.channel)) {
      const fallback = state.channel ? workspace.channels.find(({ direct }) => direct) : workspace.channels[0];
      Object.assign(state, { channel: fallback.id, thread: null });
    }
    show({ workspace, connected: true }, { follow: true });
    if (arrived && state.tab === "home") send("open_home");
  };
  socket.onclose = () => {
    show({ connected: false });
    setTimeout(connect, 2000);
  };
}

/** Does something as the current person. Gives the server's reply, or null after showing why it failed. */
export async function send(action, body = {}) {
  try {
    const response = await fetch(`api/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...body, person: state.workspace.me }),
    });
    if (response.ok) return await response.json();
    toast(await response.text());
  } catch {
    toast("The demo is not running.");
  }
  return null;
}

export function toast(text) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show({ toast: "" }), 6000);
  show({ toast: text });
}

export function personOf(id) {
  const { people, bot } = state.workspace;
  return [...people, bot].find((person) => person.id === id) ?? { id, name: id };
}

export const channelOf = (id) => state.workspace.channels.find((channel) => channel.id === id);

export function openChannel(channel, { tab = "messages", thread = null } = {}) {
  show({ channel, tab, thread, awaited: null, drawer: false, editing: null });
  if (tab === "home") send("open_home");
}
