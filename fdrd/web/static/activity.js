// The strip that shows the work in the background.

import { $, call, isInUse, renew, sentence } from "./screen.js";

let timer;
let shownState = "";

// A "live" screen waits for anything new, and an "updated" one for the end of a pass. No other moves by itself.
async function keepUp({ counts, activity }) {
  const [main, state] = [$("main"), JSON.stringify([counts, activity.progress?.task])];
  const hasEnded = activity.updates !== Number(main.dataset.updates);
  const isOutdated = main.matches(".live") ? state !== shownState || hasEnded : main.matches(".updated") && hasEnded;
  if (isOutdated && !isInUse() && (await renew())) shownState = state;
}

function display({ progress, error }) {
  $("#activity").hidden = !progress;
  $("#failure").hidden = !error;
  $("#failure span").textContent = error ? sentence(error) : "";
  if (!progress) return;
  const { task, done, total } = progress;
  const note = task === "Preparing the model" ? ". The first time, it is downloaded, which can take some minutes" : "";
  $("#activity span").textContent = total ? `${task}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : task + note;
  if (total) $("#activity progress").value = done / total;
  else $("#activity progress").removeAttribute("value");
}

async function poll() {
  let isWorking = false;
  try {
    const status = await call("GET", "/api/status");
    isWorking = Boolean(status.activity.progress);
    display(status.activity);
    $("#open").textContent = status.counts.open ? status.counts.open.toLocaleString("en") : "";
    await keepUp(status);
  } catch (error) {
    display({ error: error.message });
  }
  clearTimeout(timer);
  timer = setTimeout(poll, isWorking ? 700 : 2500);
}

document.addEventListener("changed", poll);
poll();
