// What the page keeps over a reload, or a visit to another page. It ends with the browser's tab.
// Browsers that are set to block storage throw, and the page then just forgets.

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`ngramd.${name}`));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.setItem(`ngramd.${name}`, JSON.stringify(value));
  } catch {}
}
