// The values of the console's forms, and keeping them through Reload and Back.

import { reveal } from "./page.js";
import { readSources, setSources } from "./sources.js";

export function valuesOf(form) {
  const data = new FormData(form);
  const values = Object.fromEntries(data);
  if (form.querySelector(".judges")) values.judges = data.getAll("judges");
  if (form.querySelector("#sources")) values.sources = readSources();
  return values;
}

export function fill(form, { judges, sources, ...values }) {
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  if (judges) for (const box of form.querySelectorAll("[name=judges]")) box.checked = judges.includes(box.value);
  if (sources) setSources(sources);
  offerJudges(form);
}

/** Offer only the judges that can run in the chosen language, and keep one of them chosen. */
export function offerJudges(form) {
  const controls = [...form.querySelectorAll("[data-languages]")].map((choice) => {
    const control = choice.querySelector("input") ?? choice;
    choice.hidden = control.disabled = !choice.dataset.languages.split(" ").includes(form.elements.lang.value);
    return control;
  });
  const offered = controls.filter((control) => !control.disabled);
  if (offered.length && !offered.some((control) => control.checked || control.selected)) {
    offered[0][offered[0].matches("input") ? "checked" : "selected"] = true;
  }
}

/**
 * Keep the form and its results in the tab's history, which no URL shows and no server sees.
 * Return the function that gives a new result an entry of its own.
 */
export function keepInHistory(form, results, abandonRequest) {
  const blank = { values: valuesOf(form), html: results.innerHTML };
  let submitted = JSON.stringify(history.state?.submitted);

  function save(method, state) {
    try {
      history[method]({ ...history.state, ...state }, "");
    } catch {
      // Past the browser's limit on size, or on calls a second. The page itself still works.
    }
  }

  function restore(state) {
    fill(form, state.values ?? blank.values);
    results.innerHTML = state.html ?? blank.html; // As the server rendered and escaped it.
    results.ariaBusy = "false";
    submitted = JSON.stringify(state.submitted);
    reveal(results);
  }

  if (history.state) restore(history.state);
  else offerJudges(form);
  addEventListener("popstate", ({ state }) => {
    if (!state && location.hash) return save("replaceState", { values: valuesOf(form), html: results.innerHTML }); // A link within the page.
    abandonRequest();
    restore(state ?? {});
  });
  // What is typed and not yet sent is kept too.
  addEventListener("beforeunload", () => save("replaceState", { values: valuesOf(form) }));
  return (values) => {
    const isAgain = JSON.stringify(values) === submitted;
    submitted = JSON.stringify(values);
    save(isAgain ? "replaceState" : "pushState", { values, submitted: values, html: results.innerHTML });
  };
}
