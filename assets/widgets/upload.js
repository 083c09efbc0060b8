// Streams chosen or dropped files to the server (see widgets.upload_zone).

import { actions } from "../common/actions.js";
import { set } from "../common/dash.js";
import { all, element, within } from "../common/dom.js";
import { post } from "../common/requests.js";
import { state } from "../common/store.js";
import { until } from "../common/timing.js";

/** A file, under its path within the folder that was chosen.
 * @typedef {[string, File]} NamedFile */

/** @type {(batch: string, name: string, file: File, onProgress: (bytes: number) => void) => Promise<Answer>} */
function sendFile(batch, name, file, onProgress) {
  return new Promise((resolve) => {
    // fetch reports no upload progress.
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => resolve(request.response ?? { error: `${name} did not arrive. Try again.` });
    request.open("PUT", `uploads/${batch}?${new URLSearchParams({ name })}`);
    request.send(file);
  });
}

/** @param {PageElement} zone @param {NamedFile[]} files */
async function upload(zone, files) {
  if (files.length === 0) return;
  const status = zone.querySelector(".upload-status");
  /** @param {string} error */
  const fail = (error) => status.replaceChildren(element("div", "message error", error));
  const sizes = Object.fromEntries(files.map(([name, file]) => [name, file.size]));
  const { batch, error } = await post(`uploads?${new URLSearchParams({ study: state.view.study })}`, sizes);
  if (error) return fail(error);
  const bar = Object.assign(element("progress"), { max: files.reduce((sum, [, file]) => sum + file.size, 1) });
  let sent = 0;
  for (const [name, file] of files) {
    status.replaceChildren(bar, element("span", "", `Uploading ${name}`));
    const { error } = await sendFile(batch, name, file, (loaded) => bar.setAttribute("value", `${sent + loaded}`));
    if (error) return fail(error);
    sent += file.size;
  }
  status.replaceChildren();
  set(String(zone.dataset.upload), { data: batch });
}

/** @param {FileSystemEntry} entry @returns {Promise<NamedFile[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve) => /** @type {FileSystemFileEntry} */ (entry).file(resolve));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    const page = await new Promise((resolve) => reader.readEntries(resolve));
    if (!page.length) return files;
    for (const child of page) files.push(...(await filesUnder(child)));
  }
}

actions.pickFiles = (button) => {
  const input = Object.assign(element("input"), { type: "file", multiple: true });
  input.webkitdirectory = Boolean(button.dataset.folder);
  input.onchange = () =>
    upload(
      button.closest("[data-upload]"),
      [...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]),
    );
  input.click();
};

/** @param {DragEvent} event */
const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");

/** @param {PageElement | null} zone */
function markTarget(zone) {
  for (const each of all("[data-upload]")) each.classList.toggle("over", each === zone);
}

document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  markTarget(within(event, "[data-upload]"));
});

// Files dropped anywhere else are a new study: they go to the Data tab's first zone.
function studyZone() {
  set("tab", { data: "data" });
  return until(() => all("#data-tab [data-upload]")[0]);
}

document.addEventListener("drop", async (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  markTarget(null);
  const dropped = [...(event.dataTransfer?.items ?? [])]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? filesUnder(entry) : /** @type {NamedFile[]} */ ([[file?.name, file]]);
    });
  upload(within(event, "[data-upload]") ?? (await studyZone()), (await Promise.all(dropped)).flat());
});
