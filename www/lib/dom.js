// Builds the page. Text is always inserted as text, never as markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @typedef {{ [name: `aria-${string}`]: string | number | boolean | undefined }} Aria
 * @typedef {{ [name: `--${string}`]: string | number }} Variables
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & Aria & Variables} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) {
      continue;
    }
    if (name.startsWith("--")) {
      element.style.setProperty(name, String(value));
    } else if (name.startsWith("aria-") || name === "role") {
      element.setAttribute(name, String(value));
    } else {
      Object.assign(element, { [name]: value });
    }
  }
  element.append(...nodesOf(children));
  return element;
}

/** @param {Child[]} children */
function nodesOf(children) {
  return children
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * @param {HTMLElement} shown
 * @param {HTMLElement} wanted
 */
function copyAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) {
      shown.removeAttribute(name);
    }
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) === value) {
      continue;
    }
    if (name === "style") {
      shown.style.cssText = value; // the security policy forbids the style attribute
    } else {
      shown.setAttribute(name, value);
    }
  }
  shown.onclick = wanted.onclick;
}

/**
 * Gives `parent` these children by patching the existing elements, so that focus, selected text and
 * a click in progress survive a refresh. An element whose id differs is replaced and not patched,
 * so a click never lands on a button that has just changed its meaning. Do not use this for forms.
 * @param {Element} parent
 * @param {...Child} children
 */
export function update(parent, ...children) {
  const nodes = nodesOf(children);
  nodes.forEach((wanted, index) => {
    const shown = parent.childNodes[index];
    if (!shown) {
      parent.append(wanted);
    } else if (shown instanceof Text && wanted instanceof Text) {
      if (shown.data !== wanted.data) {
        shown.data = wanted.data;
      }
    } else if (
      shown instanceof HTMLElement &&
      wanted instanceof HTMLElement &&
      shown.tagName === wanted.tagName &&
      shown.id === wanted.id
    ) {
      copyAttributes(shown, wanted);
      update(shown, ...wanted.childNodes);
    } else {
      shown.replaceWith(wanted);
    }
  });
  while (parent.childNodes.length > nodes.length) {
    parent.lastChild?.remove();
  }
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
export function replace(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/** @param {string} id of an element of index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} name of a custom property, such as "--ink", for a canvas */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** @param {number} id of a drone */
export function seriesOf(id) {
  return `--series-${(id - 1) % 8}`;
}

/** @type {Map<string, Promise<unknown>>} */
const loaded = new Map();

/**
 * Loads a library's script or style sheet, which only some views need.
 * @param {string} path
 */
export function loadVendor(path) {
  const tag = path.endsWith(".css")
    ? h("link", { rel: "stylesheet", href: `vendor/${path}` })
    : h("script", { src: `vendor/${path}` });
  const loading =
    loaded.get(path) ??
    new Promise((resolve, reject) => {
      tag.onload = resolve;
      tag.onerror = () => {
        loaded.delete(path);
        reject(new Error(`vendor/${path}`));
      };
      document.head.prepend(tag); // first, so that our own styles override it
    });
  loaded.set(path, loading);
  return loading;
}
