// Views are plain descriptions, and `patch` makes the page match them. Elements that stay are kept, and with
// them a reader's scroll, focus, selection and typed text. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();

/** `h("p.note", {title}, ...children)`. Besides attributes: `key`, `onclick` and its kin, and `mounted`. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const given = rest[0]?.constructor === Object ? rest.shift() : {};
  const props = { ...given, class: [...classes, given.class].filter(Boolean).join(" ") || null };
  return new View(tag, props, rest);
}

class View {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children });
  }
}

export function patch(parent, children) {
  const created = [];
  patchChildren(parent, children, created);
  for (const node of created) drawn.get(node).props.mounted?.(node);
}

function patchChildren(parent, children, created) {
  const views = [children].flat(Infinity).filter((child) => child || child === 0);
  const spare = new Map();
  for (const node of parent.childNodes) {
    const name = identity(drawn.get(node));
    if (!spare.has(name)) spare.set(name, []);
    spare.get(name).push(node);
  }
  const nodes = views.map((view) => spare.get(identity(view))?.shift() ?? create(parent, view, created));
  for (const unused of spare.values()) unused.forEach((node) => node.remove());
  let next = parent.firstChild;
  nodes.forEach((node, position) => {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    update(node, views[position], created);
  });
}

function identity(view) {
  return view instanceof View ? `${view.tag} ${view.props.key ?? view.props.class?.split(" ")[0]}` : "text";
}

function create(parent, view, created) {
  if (!(view instanceof View)) return document.createTextNode("");
  const isSvg = view.tag === "svg" || parent.namespaceURI === SVG;
  const node = isSvg ? document.createElementNS(SVG, view.tag) : document.createElement(view.tag);
  created.push(node);
  return node;
}

function update(node, view, created) {
  if (!(view instanceof View)) {
    if (node.data !== String(view)) node.data = view;
    return;
  }
  const before = drawn.get(node)?.props ?? {};
  drawn.set(node, view);
  const { key, mounted, value, checked, ...attributes } = { ...before, ...view.props };
  for (const name of Object.keys(attributes)) {
    if (view.props[name] !== before[name]) setAttribute(node, name, view.props[name]);
  }
  patchChildren(node, view.children, created);
  // These two are live state, and a select can take its value only once it has its options.
  if (value !== undefined && (node.value !== value || view.tag === "option")) node.value = value;
  if (checked !== undefined) node.checked = checked;
}

function setAttribute(node, name, value) {
  if (name.startsWith("on")) node[name] = value;
  else if (value == null || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}
