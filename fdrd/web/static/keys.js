// An element with data-key is pressed by that key. In a list with data-roving, the arrows move the focus.

import { $, $$, isBusy } from "./screen.js";

const STOP = "li > label input, li > a:only-child";

function rove(list, item) {
  for (const other of $$(STOP, list)) other.tabIndex = other === item ? 0 : -1;
}

function move(list, from, key) {
  const items = $$(STOP, list);
  const tops = items.map((item) => item.closest("li").offsetTop);
  const columns = tops.filter((top) => top === tops[0]).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  const next = items[Math.min(items.indexOf(from) + step, items.length - 1)];
  next?.focus({ preventScroll: true });
  next?.closest("li").scrollIntoView({ block: "nearest" });
}

function countSelected(form) {
  const [output, count] = [$("output", form), $$("[name=faces]:checked", form).length];
  if (output) output.textContent = count ? `${count} selected` : "";
}

export function selectAll(form) {
  const boxes = $$("[name=faces]", form);
  const wanted = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = wanted;
  countSelected(form);
}

export function prepare(stop = -1) {
  const main = $("main");
  for (const list of $$("[data-roving]", main)) rove(list, $(STOP, list));
  $$("form", main).forEach(countSelected);
  const start = $$("a[href], button, input", main)[stop] ?? $("[data-focus]:not(dialog *)", main);
  (start ?? $(`[data-start] :is(${STOP})`, main) ?? main).focus({ preventScroll: true });
}

function press(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const { target } = event;
  const list = target.closest("[data-roving]");
  if (list && key.startsWith("Arrow")) return move(list, target, key), true;
  if (list && key === "o") return $("a", target.closest("li")).click(), true;
  if (key === "Enter" && target.matches("a, button, summary, [type=file]")) return false;
  const element = $$("[data-key]").find(({ dataset }) => dataset.key === key);
  // Among one form's faces, a key must not act on another's.
  if (!element || (list && element.form && target.form && element.form !== target.form)) {
    return key === "Enter" && Boolean(list) && !$(".primary", target.form);
  }
  if (element.matches("input")) element.focus();
  else if (!isBusy() && !(event.repeat && element.matches("[name=verdict]"))) element.click();
  return true;
}

document.addEventListener("keydown", (event) => {
  const isShortcut = event.metaKey || (event.ctrlKey !== event.altKey && !event.getModifierState("AltGraph"));
  if (isShortcut || event.defaultPrevented || $("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox], [type=file])")) {
    if (event.key === "Escape") $("main").focus({ preventScroll: true });
  } else if (press(event)) {
    event.preventDefault();
  }
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches(STOP) && target.closest("[data-roving]")) rove(target.closest("[data-roving]"), target);
});

document.addEventListener("change", ({ target }) => target.name === "faces" && countSelected(target.form));
