// What outlasts a reload. Where the browser denies storage, values last as long as the page.

function store(kind) {
  const unstored = new Map();
  return {
    get(name) {
      try {
        return unstored.get(name) ?? JSON.parse(window[kind].getItem(`kouji.${name}`));
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        window[kind].setItem(`kouji.${name}`, JSON.stringify(value));
      } catch {
        unstored.set(name, value);
      }
    },
  };
}

export const browserStore = store("localStorage");
export const tabStore = store("sessionStorage");

/** Give a field its stored value, and store it whenever it changes. */
export function keep(field, store) {
  field.value = store.get(field.id) ?? field.value;
  for (const type of ["input", "change"]) {
    field.addEventListener(type, () => store.set(field.id, field.value));
  }
}
