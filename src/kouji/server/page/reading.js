// The text under its pinyin: it lights up as it is heard, and is one stop for the Tab key.

import { element } from "./dom.js";
import { isPinyin, withToneMark } from "./pinyin.js";

const CLOSING_MARKS = /^[\p{Po}\p{Pe}\p{Pf}]{0,3}/u;

export class ReadingView {
  #box;
  #buttons = []; // one for each token
  #owners = []; // for each syllable, its token's button
  #heard = null; // the button that last lit up

  /** `onChoose` is given the index of a token that is clicked. */
  constructor(box, onChoose) {
    this.#box = box;
    box.onclick = ({ target }) => {
      const index = this.#buttons.indexOf(target.closest("button"));
      if (index < 0) return;
      this.#makeTabStop(index);
      onChoose(index);
    };
    box.onkeydown = (event) => this.#move(event);
  }

  /** `corrected` holds the indices of tokens to mark; the Tab key will reach the one at `stop`. */
  show({ opening, tokens }, corrected, stop) {
    const hadFocus = this.#box.contains(document.activeElement);
    this.#buttons = tokens.map(({ text, pinyin }, index) => {
      const above = pinyin.filter(isPinyin).map(withToneMark).join(" ");
      const className = corrected.has(index) ? "token corrected" : "token";
      return element("button", { className, tabIndex: -1 }, element("small", {}, above), text);
    });
    this.#owners = tokens.flatMap(({ pinyin }, index) => pinyin.map(() => this.#buttons[index]));
    this.#heard = null;
    this.#box.replaceChildren(opening);
    tokens.forEach(({ after }, index) => {
      const [closing] = CLOSING_MARKS.exec(after); // No line may begin with these.
      const unbroken = element("span", {}, this.#buttons[index], closing);
      // Without the <wbr>, Firefox would not wrap between two of them either.
      this.#box.append(unbroken, element("wbr"), after.slice(closing.length));
    });
    this.#makeTabStop(stop);
    if (hadFocus) this.#buttons[stop]?.focus({ preventScroll: true });
  }

  /** Light a syllable's token. It is kept in view unless the user has scrolled away from it. */
  light(syllable, sought = false) {
    const button = this.#owners[syllable];
    if (button?.classList.contains("sounding") && !sought) return;
    this.#heard?.classList.remove("sounding");
    if (!button) return;
    button.classList.add("sounding");
    const following = sought || !this.#heard || this.#shows(this.#heard, 0);
    if (following && !this.#shows(button, 1)) {
      this.#box.scrollTop = button.offsetTop - this.#box.clientHeight / 3;
    }
    this.#heard = button;
  }

  /** Whether more than `share` of a button's height is in view, to within a pixel. */
  #shows({ offsetTop, offsetHeight }, share) {
    const { scrollTop, clientHeight } = this.#box;
    const bottom = Math.min(offsetTop + offsetHeight, scrollTop + clientHeight);
    return bottom - Math.max(offsetTop, scrollTop) > share * offsetHeight - 1;
  }

  #makeTabStop(index) {
    this.#box.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    this.#buttons[index]?.setAttribute("tabindex", 0);
  }

  #move(event) {
    const buttons = this.#buttons;
    const from = event.target;
    const index = buttons.indexOf(from);
    const below = (other) => other.offsetTop > from.offsetTop && other.offsetLeft >= from.offsetLeft;
    const above = (other) => other.offsetTop < from.offsetTop && other.offsetLeft <= from.offsetLeft;
    const target = {
      ArrowLeft: () => index - 1,
      ArrowRight: () => index + 1,
      ArrowDown: () => buttons.findIndex(below),
      ArrowUp: () => buttons.findLastIndex(above),
      Home: () => 0,
      End: () => buttons.length - 1,
    }[event.key]?.();
    if (!buttons[target]) return;
    event.preventDefault();
    this.#makeTabStop(target);
    buttons[target].focus();
  }
}
