// Building the page. Text always goes in as text, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/**
 * @param {string} className
 * @param {string} text
 */
export function span(className, text) {
  return element("span", { className }, text);
}

/** @param {string} id of an element of index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives `parent` these children, but leaves in place any that is already the same, so that focus,
 * selected text and a click under way outlast a refresh.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function updateChildren(parent, children) {
  children.forEach((child, index) => {
    const present = parent.children[index];
    if (!present) {
      parent.append(child);
    } else if (!present.isEqualNode(child)) {
      present.replaceWith(child);
    }
  });
  while (parent.children.length > children.length) {
    parent.lastElementChild?.remove();
  }
}
