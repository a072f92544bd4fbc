// The document's elements.

/** Each element that has an id, by that id. */
export const page = Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((found) => [found.id, found]),
);

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

let saved = ""; // A download reads from its address for some time after the click.

export function saveFile(name, blob) {
  URL.revokeObjectURL(saved);
  saved = URL.createObjectURL(blob);
  element("a", { href: saved, download: name }).click();
}
