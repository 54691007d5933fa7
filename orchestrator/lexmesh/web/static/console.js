// The server renders everything. This script asks it for fragments and puts them in place.

import { fill, offerJudges, valuesOf } from "./forms.js";
import { FormHistory } from "./history.js";
import { reveal, uncover } from "./page.js";
import { request } from "./requests.js";
import { filesRead } from "./sources.js";

const REFRESH_MS = 800;
const PATIENCE_MS = 4000; // For the state of the mesh, which takes no work.
const $ = (selector) => document.querySelector(selector);
const mainForm = $("form.pair");
const underWay = new Map(); // For each place on the page, the controller of the request that will fill it.

async function fragment(path, options) {
  const response = await request(path, options);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content;
}

function problem(message) {
  return Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: message });
}

/** Take over the place that `form` fills. Return it, and a signal that tells when something else has taken over. */
function occupy(form) {
  const [place, controller] = [document.getElementById(form.dataset.into), new AbortController()];
  underWay.get(place)?.abort();
  underWay.set(place, controller);
  place.ariaBusy = "true";
  return [place, controller.signal];
}

async function submit(form) {
  const [, signal] = occupy(form);
  await filesRead();
  if (signal.aborted) return;
  const values = valuesOf(form);
  if (form === mainForm) formHistory.sending(values);
  await send(form, values);
}

async function send(form, values) {
  const [place, signal] = occupy(form);
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values), signal };
  const reply = await fragment(form.getAttribute("action"), options).catch((error) => error);
  if (signal.aborted) return;
  place.ariaBusy = "false";
  place.querySelector(":scope > [role=alert]")?.remove();
  const kept = form === mainForm ? formHistory : null;
  const failure = reply instanceof Error ? reply.message : kept?.hasResult && newRefusal(place, reply);
  if (!failure) {
    place.replaceChildren(reply);
    kept?.answered();
    reveal(place);
  } else if (kept?.hasResult) place.prepend(problem(`${failure} The earlier result is kept below.`));
  else place.replaceChildren(problem(failure));
  scrollToResult(place);
  const headlines = failure ? [] : [...place.querySelectorAll(".verdict h2, .headline")];
  $("#status")?.replaceChildren(headlines.map((one) => one.textContent).join(". "));
}

/** Return the complaint of a judge that has a verdict in `old` and none in `fresh`, which is for the same input. */
function newRefusal(old, fresh) {
  const [before, after] = [old, fresh].map((root) => [...root.querySelectorAll(".verdict")]);
  const refusal = after.find((card, at) => card.matches(".refused") && before[at]?.matches(":not(.refused)"));
  return refusal?.querySelector("p:last-child").textContent;
}

function scrollToResult(place) {
  const first = place.firstElementChild;
  if (first?.matches(".share")) {
    first.scrollIntoView({ block: "start" });
    const chosen = place.querySelector(".statement[aria-pressed=true]");
    if (chosen) uncover(chosen);
  } else if (first?.matches(".verdicts, .problem")) {
    const { top, bottom } = first.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) first.scrollIntoView({ block: "start" });
  }
}

/** Make the children of `old` like those of `fresh`. What is unchanged stays, and so do focus and selection. */
function patch(old, fresh) {
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  before.slice(after.length).forEach((node) => node.remove());
  after.forEach((node, index) => {
    const current = before[index];
    if (!current) old.append(node);
    else if (current.cloneNode().isEqualNode(node.cloneNode())) patch(current, node);
    else current.replaceWith(node);
  });
}

async function watch(mesh) {
  if ($("#live").checked && !document.hidden) {
    const reply = await fragment("/parts/mesh", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch((error) => error);
    const isStale = reply instanceof Error;
    const warning = isStale ? `${reply.message} What is shown here is out of date.` : "";
    if (!isStale) patch(mesh, reply);
    if ($("#stale").textContent !== warning) $("#stale").textContent = warning; // A screen reader says each change.
    $("#stale").hidden = !isStale;
    mesh.classList.toggle("stale", isStale);
    if (reply.cause?.status === 401) return; // The browser has dropped the token, and would ask for it at every turn.
  }
  setTimeout(watch, REFRESH_MS, mesh);
}

function openTrial(row) {
  const form = $("#trial form");
  const takesPair = row.service === "neural";
  underWay.get($("#answer"))?.abort();
  $("#answer").ariaBusy = "false";
  $("#answer").replaceChildren();
  $("#trial-name").textContent = `${row.service} at ${row.address}`;
  $("#trial-asks").textContent = takesPair || row.service === "parser" ? "Text" : "Term";
  form.reset();
  fill(form, { ...row });
  form.elements.hypothesis.disabled = form.elements.hypothesis.parentElement.hidden = !takesPair;
  $("#trial").showModal();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button, [data-term]");
  if (button?.id === "close") $("#trial").close();
  else if (button?.dataset.service) openTrial(button.dataset);
  else if (button?.matches(".examples button, [data-term]")) {
    const { sources, ...values } = button.dataset;
    fill($("form"), { ...values, ...(sources && { sources: JSON.parse(sources) }) });
    $("form .primary").focus(); // What was pressed is about to give way to the result.
    $("form").requestSubmit();
  }
});

const formHistory = mainForm && new FormHistory(mainForm, $("#results"), {
  abandon: () => underWay.get($("#results"))?.abort(),
  send: (values) => send(mainForm, values),
});
mainForm?.elements.lang.addEventListener("change", () => offerJudges(mainForm));
if ($("#mesh")) watch($("#mesh"));
