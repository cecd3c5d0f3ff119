// Files that are dropped, chosen or pasted. An element with data-drop says what they are for.

import { $, $$, counted, exclusively, request, say, show } from "./screen.js";

const LARGEST = Number(document.body.dataset.largestUpload) - 1000; // less the form around the file
const CLUTTER = /(^|\/)(\.|__MACOSX\/|thumbs\.db$|desktop\.ini$)|\.xmp$/i;

async function filesOf(entry) {
  if (entry.isFile) return [{ file: await new Promise((...ends) => entry.file(...ends)), path: entry.fullPath.slice(1) }];
  const [reader, found] = [entry.createReader(), []];
  for (let more; (more = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const child of more) found.push(...(await filesOf(child)));
  }
  return found;
}

function formOf(file, fields) {
  if (file.size > LARGEST) {
    throw new Error(`It has more than ${Math.round(LARGEST / 1e6)} MB. Put it into the folder itself.`);
  }
  const body = new FormData();
  body.append("file", file, file.name);
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return { method: "POST", body };
}

async function add(zone, files) {
  const [{ drop, name }, problems] = [zone.dataset, []];
  for (const [place, { file, path }] of files.entries()) {
    say(`Adding ${place + 1} of ${files.length}…`);
    const fields = drop === "scans" ? {} : name ? { portrait_of: name } : { portrait_path: path };
    try {
      await request("/api/files", formOf(file, fields));
    } catch (error) {
      problems.push(`${path}: ${error.message}`);
    }
  }
  const more = problems.length > 3 ? [`And ${problems.length - 3} more.`] : [];
  const added = `Added ${counted(files.length - problems.length, "file")}.`;
  say([added, ...problems.slice(0, 3), ...more].join("\n"), problems.length > 0);
  document.dispatchEvent(new Event("changed"));
}

function take(zone, files) {
  files = files.filter(({ path }) => !CLUTTER.test(path));
  if (zone.dataset.drop !== "search") return add(zone, files);
  return exclusively(async () => {
    if (!files.length) return;
    say("Searching…");
    await show("/search", formOf(files[0].file, { cropped: $("#cropped").checked }));
    say("");
  });
}

const plain = (file) => ({ file, path: file.webkitRelativePath || file.name });

// Beside any zone, a file is for the screen's only one, or else a scan.
function zoneAt(target) {
  const zones = document.querySelectorAll("[data-drop]");
  return target.closest("[data-drop]") ?? (zones.length === 1 ? zones[0] : { dataset: { drop: "scans" } });
}

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $(".over")?.classList.remove("over");
  zoneAt(event.target).classList?.add("over");
});

document.addEventListener("dragleave", () => $(".over")?.classList.remove("over"));

// A face that is dragged by mistake must not come back as a scan.
document.addEventListener("dragstart", (event) => event.target.closest?.("a, img") && event.preventDefault());

document.addEventListener("drop", async (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $(".over")?.classList.remove("over");
  const zone = zoneAt(event.target);
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => (item.webkitGetAsEntry() ? filesOf(item.webkitGetAsEntry()) : plain(item.getAsFile())));
  take(zone, (await Promise.all(found)).flat());
});

// On the input itself, since its screen may have been replaced by the time that the files are chosen.
function listenToChoosers() {
  for (const input of $$("[type=file]")) {
    input.onchange = () => {
      take(zoneAt(input), [...input.files].map(plain));
      input.value = "";
    };
  }
}

document.addEventListener("shown", listenToChoosers);
listenToChoosers();

document.addEventListener("paste", ({ clipboardData }) => {
  const zone = $("[data-drop=search]");
  if (zone && clipboardData.files.length) take(zone, [...clipboardData.files].map(plain));
});
