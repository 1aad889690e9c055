// Names come from logs, so they enter the page only as text nodes and attribute values, never as markup.

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number | false | null | undefined>} attributes
 * @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) node.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) node.append(child);
  }
  return node;
}

/** @type {(tag: string, attributes: Parameters<typeof fill>[1], ...children: Child[]) => HTMLElement} */
export const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Parameters<typeof fill>[1], ...children: Child[]) => SVGElement} */
export const drawing = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Child} text */
export const small = (text) => text && element("small", {}, text);

/** @type {(id: string, title: string, note: Child, ...content: Child[]) => HTMLElement} */
export const section = (id, title, note, ...content) =>
  element("section", { id }, element("h2", {}, title, " ", small(note)), ...content);

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element && (node.getAttribute("data-key") ?? node.id)) || "";

/**
 * Makes an element's children look like the wanted ones, and touches only what differs. So the focus, a
 * selection and an open tooltip outlast a refresh. Children are paired by `data-key` or `id`, or else in order.
 * The content of an element with `data-own` is left alone.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const wanted = children.flatMap((child) => (child ? [child instanceof Node ? child : new Text(child)] : []));
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  const kindOf = (/** @type {Node} */ node) => `${node.nodeName} ${keyOf(node)}`;
  for (const old of parent.childNodes) {
    if (!spare.get(kindOf(old))?.push(old)) spare.set(kindOf(old), [old]);
  }
  const kept = wanted.map((node) => update(spare.get(kindOf(node))?.shift(), node));
  for (const old of [...spare.values()].flat()) old.remove();

  // Moving a node takes its focus and selection away, so the others are moved around it.
  const inUse = [document.activeElement, getSelection()?.anchorNode ?? null];
  const fixed = kept.findIndex((node) => node.parentNode === parent && inUse.some((used) => node.contains(used)));
  for (let i = fixed - 1; i >= 0; i--) {
    if (kept[i].nextSibling !== kept[i + 1]) parent.insertBefore(kept[i], kept[i + 1]);
  }
  for (let i = fixed + 1; i < kept.length; i++) {
    const place = i === 0 ? parent.firstChild : kept[i - 1].nextSibling;
    if (place !== kept[i]) parent.insertBefore(kept[i], place);
  }
}

/**
 * @param {Node | undefined} old
 * @param {Node} wanted
 */
function update(old, wanted) {
  if (old instanceof Element && wanted instanceof Element) {
    if (old.hasAttribute("data-own") || old.isEqualNode(wanted)) return old;
    for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
      const value = wanted.getAttribute(name);
      if (value === null) old.removeAttribute(name);
      else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
    }
    patch(old, [...wanted.childNodes]);
  } else if (old && old.nodeValue !== wanted.nodeValue) {
    old.nodeValue = wanted.nodeValue;
  }
  return old ?? wanted;
}

/**
 * Calls back with the value of an attribute, whenever an element that has it is clicked.
 * @param {string} attribute
 * @param {(value: string) => void} action
 */
export function onClick(attribute, action) {
  document.addEventListener("click", ({ target }) => {
    const value = target instanceof Element && target.closest(`[${attribute}]`)?.getAttribute(attribute);
    if (typeof value === "string") action(value);
  });
}
