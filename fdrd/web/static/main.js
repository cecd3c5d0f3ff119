import "./activity.js";
import "./drawing.js";
import "./forms.js";
import "./uploads.js";
import { prepare, selectAll } from "./keys.js";
import { $, exclusively, show } from "./screen.js";

document.addEventListener("click", (event) => {
  const element = event.target.closest("button, a");
  const { closes, opens, swap, selectAll: selects } = element?.dataset ?? {};
  if (closes !== undefined) element.closest("dialog").close();
  if (opens) {
    $(`#${opens}`).showModal();
    $(`#${opens} [data-focus]`)?.focus();
  }
  if (selects !== undefined) selectAll(element.form);
  if (swap !== undefined && element.href) {
    event.preventDefault();
    exclusively(() => show(element.href));
  }
});

document.addEventListener("shown", ({ detail }) => prepare(detail.stop));
addEventListener("popstate", () => location.hash || location.reload());
prepare();
