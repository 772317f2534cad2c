// Builds elements, and brings the page into line with them. Words only ever enter as text nodes.

/**
 * What a click on an element does. It passes to the element that stays in its place.
 * @type {WeakMap<Node, Function>}
 */
const clicks = new WeakMap();
/** The element that a placeholder stands for. @type {WeakMap<Node, Element>} */
const lastingOnes = new WeakMap();
/** @type {WeakSet<Node>} */
const steadyOnes = new WeakSet();
// These hold what has been typed, and their handlers know their own parts, so they are replaced whole.
const WHOLE = "form, input, select, svg";

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name @param {Record<string, unknown>} attributes @param {Child[]} children
 */
export function h(name, attributes = {}, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function" && key === "onclick") {
      clicks.set(element, value);
      element.addEventListener("click", () => clicks.get(element)?.(element));
    } else if (typeof value === "function") element.addEventListener(key.slice(2), (event) => value(event));
    else if (value !== false && value !== undefined)
      element.setAttribute(key, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * A child that is left out still takes a place, so that those after it keep theirs.
 * @param {Child} child @returns {(Node | string)[]}
 */
export function nodes(child) {
  return Array.isArray(child) ? child.flatMap(nodes) : [child || ""];
}

/**
 * `key` lets it keep the focus when the page is drawn again.
 * @param {string} key @param {Child} label @param {() => void} act
 */
export function button(key, label, act, { isChief = false, disabled = false } = {}) {
  return h(
    "button",
    { type: "button", "data-key": key, class: isChief && "chief", disabled, onclick: act },
    label,
  );
}

/** @type {Map<string, boolean>} */
const opened = new Map();

/**
 * A fold that stays as the reader left it. Its content is made only when it opens.
 * @param {string} key @param {string} title @param {() => Child} content
 */
export function fold(key, title, content, isOpen = false) {
  /** @param {HTMLElement} summary */
  function toggle({ parentElement }) {
    const details = /** @type {HTMLDetailsElement} */ (parentElement);
    opened.set(key, !details.open);
    if (!details.open && details.childNodes.length === 1) details.append(...nodes(content()));
  }
  const element = h(
    "details",
    { open: opened.get(key) ?? isOpen },
    h("summary", { "data-key": key, onclick: toggle }, title),
  );
  if (element.open) element.append(...nodes(content()));
  return element;
}

/** Opens a fold when the page is next drawn. @param {string} key */
export function unfold(key) {
  opened.set(key, true);
}

/**
 * @param {string} key @param {[value: string, label: string][]} choices @param {string} chosen
 * @param {(value: string) => void} [change]
 */
export function select(key, choices, chosen, change) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  const element = h(
    "select",
    { name: key, "data-key": key, onchange: () => change?.(element.value) },
    options,
  );
  return element;
}

/** @param {() => void} submit @param {Child[]} children */
export function form(submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), submit());
  return h("form", { novalidate: true, onsubmit }, children);
}

/** @param {string} key @param {string} label */
export function submitButton(key, label) {
  return h("button", { class: "chief", "data-key": key }, label);
}

/** SVG that the engine wrote, whose words it has escaped. @param {string} text */
export function svgOf(text) {
  const holder = document.createElement("template");
  holder.innerHTML = text;
  return /** @type {SVGSVGElement} */ (holder.content.firstChild);
}

/** Stands for an element that looks after itself, and must not leave the page. @param {Element} element */
export function lasting(element) {
  const placeholder = h("template");
  lastingOnes.set(placeholder, element);
  return placeholder;
}

/** @param {Node} node @returns {Node} */
function whole(node) {
  for (const inner of node instanceof Element ? node.querySelectorAll("template") : [])
    inner.replaceWith(whole(inner));
  return lastingOnes.get(node) ?? node;
}

/**
 * Makes the children of `old` like those of `wanted`, keeping each that will do.
 * @param {Element} old @param {Element} wanted
 */
function patch(old, wanted) {
  const [had, next] = [[...old.childNodes], [...wanted.childNodes]];
  for (const extra of had.slice(next.length)) extra.remove();
  next.forEach((node, place) => {
    const there = had[place]?.parentNode === old ? had[place] : undefined;
    if (there && there === lastingOnes.get(node)) return;
    if (steadyOnes.has(node) && there?.isEqualNode(node)) return;
    if (there instanceof Element && node instanceof Element && !node.matches(WHOLE) && alike(there, node)) {
      if (clicks.has(node)) clicks.set(there, /** @type {Function} */ (clicks.get(node)));
      patch(there, node);
    } else if (!there) old.insertBefore(whole(node), old.childNodes[place] ?? null);
    else if (node instanceof HTMLElement || !there.isEqualNode(node)) there.replaceWith(whole(node));
  });
}

/**
 * Draws `root` again. If what had the focus has gone, the next move takes it.
 * @param {HTMLElement} root @param {Child} content
 */
export function redraw(root, content) {
  const active = document.activeElement;
  const key = root.contains(active) && active?.getAttribute("data-key");
  patch(root, h("div", {}, content));
  const wanted = root.querySelector("[data-focus]");
  const same = key && root.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  const heirs = [".next :is(button, select)", ".next summary", ".status"].map((each) =>
    root.querySelector(each),
  );
  const next = wanted || same || (key && heirs.find(Boolean));
  if (next instanceof HTMLElement && next !== document.activeElement) next.focus({ preventScroll: true });
  wanted?.scrollIntoView({ block: wanted.getAttribute("data-focus") === "top" ? "start" : "nearest" });
}

/** Whether two elements differ in no more than their children. @param {Element} a @param {Element} b */
function alike(a, b) {
  const names = a.getAttributeNames();
  return (
    a.tagName === b.tagName &&
    names.length === b.getAttributeNames().length &&
    names.every((name) => a.getAttribute(name) === b.getAttribute(name))
  );
}

/**
 * A control that gives way to an equal one on the page, which the reader may be using. So its handlers must
 * not go out of date.
 * @template {Element} T @param {T} control
 */
export function steady(control) {
  steadyOnes.add(control);
  return control;
}
