// Drawing a box on a page, with a pointer or with the arrow keys.

import { $ } from "./screen.js";

const STEPS = 60; // across a page
let anchor = null;

function setBox(x0, y0, x1, y1) {
  const { width, height } = $("#canvas").viewBox.baseVal;
  const within = (most) => (value) => Math.round(Math.min(Math.max(value, 0), most));
  const [left, right] = [Math.min(x0, x1), Math.max(x0, x1)].map(within(width));
  const [top, bottom] = [Math.min(y0, y1), Math.max(y0, y1)].map(within(height));
  for (const [name, value] of Object.entries({ x: left, y: top, width: right - left, height: bottom - top })) {
    $("#drawn").setAttribute(name, value);
  }
  for (const [name, value] of Object.entries({ left, top, right, bottom })) $("#drawing")[name].value = value;
  $("#drawing button").disabled = Math.min(right - left, bottom - top) < 4;
}

function pointOf({ clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform($("#canvas").getScreenCTM().inverse());
}

document.addEventListener("pointerdown", (event) => {
  if (event.button || !event.target.closest("#canvas")) return;
  event.preventDefault();
  $("#canvas").focus();
  anchor = pointOf(event);
});

document.addEventListener("pointermove", (event) => {
  if (!anchor) return;
  const point = pointOf(event);
  setBox(anchor.x, anchor.y, point.x, point.y);
});

document.addEventListener("pointerup", () => (anchor = null));

document.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!way || event.altKey || !$("#canvas") || event.target.closest("[data-roving], dialog")) return;
  event.preventDefault();
  const { width, height } = $("#canvas").viewBox.baseVal;
  const form = $("#drawing");
  if (!form.left.value) {
    const half = Math.min(width, height) / 8;
    return setBox(width / 2 - half, height / 2 - half, width / 2 + half, height / 2 + half);
  }
  const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map((edge) => Number(form[edge].value));
  const [across, down] = way.map((sign) => (sign * Math.max(width, height)) / STEPS);
  const moves = event.shiftKey ? 0 : 1;
  setBox(left + moves * across, top + moves * down, right + across, bottom + down);
});
