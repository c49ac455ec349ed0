import { h } from "./dom.js";

const THUMB = "M7 11v9H4v-9zM7 11l4-7c1.7 0 2.5 1 2.5 2.5L13 10h5.5a1.5 1.5 0 0 1 1.5 1.8l-1.4 6.6A2 2 0 0 1 16.6 20H7";
const PATHS = {
  hash: "M10 4 8 20M16 4l-2 16M5 9h15M4 15h15",
  shared: "M9 6l6 6-6 6-6-6zM15 6l6 6-6 6-2-2M13 8l2-2",
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  thread: "M20 12a8 8 0 0 1-11.5 7.2L4 20l.9-4.3A8 8 0 1 1 20 12z",
  more: "M5 12h.5M11.75 12h.5M18.5 12h.5",
  close: "M6 6l12 12M18 6 6 18",
  menu: "M4 7h16M4 12h16M4 17h16",
  send: "M4 4l17 8-17 8 3-8zM7 12h7",
  eye: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  up: THUMB,
  down: THUMB,
  right: "M9 5l7 7-7 7",
  left: "M15 5l-7 7 7 7",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h7",
  calendar: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.5 12.5 20 4M16.5 7.5l3 3",
};

export const icon = (name) =>
  h("svg.icon", { class: `icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));

export const iconButton = (name, label, onclick, more = {}) =>
  h("button.icon-button", { type: "button", title: label, "aria-label": label, onclick, ...more }, icon(name));
