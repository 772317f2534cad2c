// What the browser keeps for one folder: unsaved text, and where the host was.

let folder = "";

/** @param {string} key */
export function rememberFor(key) {
  folder = key;
}

/** @param {string} name @returns {any} */
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`rulespec-ui ${folder} ${name}`) ?? "null");
  } catch {
    return null;
  }
}

/** Null forgets it. Says whether the browser took it. @param {string} name @param {unknown} value */
export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(`rulespec-ui ${folder} ${name}`);
    else localStorage.setItem(`rulespec-ui ${folder} ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
