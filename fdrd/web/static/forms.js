// A form with data-api="METHOD /path" is sent to the API as JSON. Verdicts can then be undone.

import { $, call, counted, exclusively, say, show } from "./screen.js";

const STORED = `actions ${document.body.dataset.gallery}`;
const actions = JSON.parse(sessionStorage.getItem(STORED) ?? "[]"); // this tab's own, the latest last

function remember() {
  sessionStorage.setItem(STORED, JSON.stringify(actions));
  $("#undo").disabled = !actions.length;
}

function bodyOf(form, button) {
  const fields = new FormData(form, button);
  const body = Object.fromEntries(fields);
  if (button?.dataset.person) body.person = Number(button.dataset.person);
  if (body.verdict) {
    body.faces = fields.getAll("faces").map(Number);
    if (!body.faces.length) throw new Error("Select some faces first, by clicking or with the space bar.");
  }
  return body;
}

function outcome(form, { verdict }, answer) {
  if (verdict) {
    const faces = answer.faces.length > 1 ? ` for ${counted(answer.faces.length, "face")}` : "";
    const said = {
      confirm: `Confirmed ${answer.name}`,
      reject: `Rejected ${answer.name}`,
      allow: `Allowed ${answer.name} again`,
      unknown: "Marked as unknown",
      "not-a-face": "Marked as not a face",
      reopen: "Back in the review",
    };
    return `${said[verdict]}${faces}.`;
  }
  if (answer.paths_with_the_name) {
    return `Erased. The name is still in the path of ${counted(answer.paths_with_the_name, "file")} of yours.`;
  }
  if ("written" in answer) {
    const left = [...answer.failures, ...answer.passed_over];
    const first = left.length ? ` ${left.length} left out, such as ${left[0].source}: ${left[0].reason}.` : "";
    return `Wrote ${counted(answer.written, "sidecar")}.${first}`;
  }
  return form.dataset.done;
}

async function send(form, button) {
  const body = bodyOf(form, button);
  const answer = await call(...form.dataset.api.split(" "), body);
  if (answer.faces) {
    actions.push(answer.id);
    remember();
  }
  const said = outcome(form, body, answer);
  if (said) say(said, Boolean(answer.failures?.length || answer.paths_with_the_name));
  document.dispatchEvent(new Event("changed"));
  await show(form.dataset.then?.replace(/\{(\w+)\}/, (_, key) => answer[key]) || location.href);
}

async function undo() {
  const action = actions.at(-1);
  const { faces } = await call("POST", "/api/undo", { action }).catch((error) => {
    if (error.isRefusal) actions.pop(); // or it would bar the way to the earlier ones
    remember();
    throw error;
  });
  actions.pop();
  remember();
  say(faces.length > 1 ? `Undone for ${counted(faces.length, "face")}.` : "Undone.");
  const url = new URL(location);
  if (url.pathname === "/" && faces.length) url.searchParams.set("face", faces[0]);
  await show(url.href);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  const problem = $(".problem", form);
  exclusively(() => send(form, event.submitter), problem ? (text) => (problem.textContent = text) : undefined);
});

document.addEventListener("input", async ({ target }) => {
  if (target.list?.id !== "names") return;
  const typed = target.value;
  const { items } = await call("GET", `/api/people?limit=8&q=${encodeURIComponent(typed)}`).catch(() => ({}));
  if (items && typed === target.value) target.list.replaceChildren(...items.map(({ name }) => new Option("", name)));
});

$("#undo").addEventListener("click", () => exclusively(undo));
remember();
