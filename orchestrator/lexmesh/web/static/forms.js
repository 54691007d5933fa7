// The values of the console's forms.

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
    const language = form.elements.lang.value; // Empty if it is to be detected.
    choice.hidden = control.disabled = language !== "" && !choice.dataset.languages.split(" ").includes(language);
    return control;
  });
  const offered = controls.filter((control) => !control.disabled);
  if (offered.length && !offered.some((control) => control.checked || control.selected)) {
    offered[0][offered[0].matches("input") ? "checked" : "selected"] = true;
  }
}
