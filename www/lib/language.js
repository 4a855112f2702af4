// Translates the console's text into English or Spanish.

export const language =
  localStorage.getItem("bandada.language") ?? (navigator.language.startsWith("es") ? "es" : "en");

/** The browser's locale if it matches the language, because it knows how the user writes dates. */
export const locale = navigator.language.startsWith(language) ? navigator.language : language;

/** @type {Record<string, string>} */
const translations = language === "es" ? (await import("./spanish.js")).default : {};

/**
 * @param {string} english with {names} for the values
 * @param {Record<string, string | number>} [values]
 */
export function t(english, values = {}) {
  return (translations[english] ?? english).replace(/{(\w+)}/g, (_, name) => String(values[name]));
}
