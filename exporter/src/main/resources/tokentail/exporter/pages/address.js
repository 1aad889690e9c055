// The page's address holds what is shown, as in #host=gpu-7&server=chat?from=1772409600&to=1772410200.
// So a link shows another reader the same view, and Back returns to it.

/** The last address of the whole fleet, with its filter and order. */
let fleetHash = "#";

/** The id of the server that is shown, or "" for the fleet. */
export const shownId = () => location.hash.slice(1).split("?")[0];

const settings = () => new URLSearchParams(location.hash.split("?")[1] ?? "");

/** @param {string} name */
export const setting = (name) => settings().get(name) ?? "";

/** Changes the address, with no new entry in the history. @param {Record<string, string | number | false>} changes */
export function changeSettings(changes) {
  const all = settings();
  for (const [name, value] of Object.entries(changes)) {
    if (value) all.set(name, `${value}`);
    else all.delete(name);
  }
  history.replaceState(history.state, "", `#${shownId()}${all.size ? "?" : ""}${all}`);
}

/** An order as a setting holds it: a key, with a minus before it for descending. @type {(name: string, usual: Order) => Order} */
export const orderSetting = (name, usual) =>
  setting(name) ? { key: setting(name).replace(/^-/, ""), descending: setting(name).startsWith("-") } : usual;

/** @param {Order} order */
export const orderText = ({ key, descending }) => (descending ? "-" : "") + key;

export const fleetLink = () => fleetHash;

/** Draws the page now and at each change of address, and returns to where the reader had scrolled. @param {() => unknown} show */
export function followAddress(show) {
  history.scrollRestoration = "manual";
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("a[href^='#']"))) return;
    history.replaceState({ scrollY }, "");
    if (!shownId()) fleetHash = location.hash || "#";
  });
  addEventListener("hashchange", async () => {
    await show();
    scrollTo(0, history.state?.scrollY ?? 0);
  });
  show();
}
