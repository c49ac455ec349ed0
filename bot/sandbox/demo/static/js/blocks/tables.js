import { h } from "../dom.js";
import { iconButton } from "../icons.js";
import { change, memory } from "../store.js";
import { richText } from "./rich_text.js";

const content = (cell) => (cell.type === "rich_text" ? richText(cell) : cell.text);
const words = (node) => node.text ?? node.elements?.map(words).join("") ?? "";

export function table({ rows: [head, ...rows], column_settings: settings = [] }) {
  const look = (column) => ({
    class: `align-${settings[column]?.align ?? "left"} ${settings[column]?.is_wrapped ? "wrapped" : ""}`,
  });
  return frame(
    {},
    head.map((cell, column) => h("th", look(column), content(cell))),
    rows.map((row) => row.map((cell, column) => h("td", look(column), content(cell)))),
  );
}

export function dataTable({ caption, page_size: size = 5, rows: [head, ...rows] }, _, key) {
  const reader = memory(key, { column: null, direction: 1, page: 0 });
  // As in Slack, one cell that is not a number makes its whole column sort as text.
  const numeric = head.map((_, column) => rows.every((row) => row[column].type === "raw_number"));
  const align = (column) => (numeric[column] ? "align-right" : "wrapped");
  const pages = Math.ceil(rows.length / size);
  const page = Math.min(reader.page, pages - 1);
  const shown = sorted(rows, reader, numeric).slice(page * size, (page + 1) * size);

  const heading = (cell, column) => {
    const order = reader.column === column && (reader.direction > 0 ? "ascending" : "descending");
    const onclick = () => change(reader, { column, direction: order === "ascending" ? -1 : 1, page: 0 });
    return h("th", { class: align(column), "aria-sort": order }, h("button", { type: "button", onclick }, content(cell)));
  };
  const turn = (name, label, to) =>
    iconButton(name, label, () => change(reader, { page: to }), { disabled: to < 0 || to >= pages });

  return [
    h("div.caption", caption),
    frame(
      { "aria-label": caption },
      head.map(heading),
      shown.map((row) => row.map((cell, column) => h("td", { class: align(column) }, content(cell)))),
    ),
    pages > 1 &&
      h("div.pager", [
        h("span", `${page * size + 1}–${page * size + shown.length} of ${rows.length}`),
        turn("left", "Previous page", page - 1),
        turn("right", "Next page", page + 1),
      ]),
  ];
}

function sorted(rows, { column, direction }, numeric) {
  if (column === null || column >= numeric.length) return rows;
  const compare = numeric[column] ? (a, b) => a.value - b.value : (a, b) => words(a).localeCompare(words(b));
  return [...rows].sort((a, b) => direction * compare(a[column], b[column]));
}

function frame(props, head, rows) {
  const grid = h("table", props, h("thead", h("tr", head)), h("tbody", rows.map((cells) => h("tr", cells))));
  return h("div.table-frame", { tabindex: 0 }, grid);
}
