// The list of sources in the Check page's form.

const list = document.querySelector("#sources");
const fields = (row) => [row.querySelector("input"), row.querySelector("textarea"), row.querySelector("button")];

/** Name each source by its place, which is also its id unless it is given another. */
function renumber() {
  [...list.children].map(fields).forEach(([id, text, remove], index) => {
    id.placeholder = index + 1;
    id.ariaLabel = `Id of source ${index + 1}`;
    text.ariaLabel = `Text of source ${index + 1}`;
    remove.ariaLabel = `Remove source ${index + 1}`;
  });
}

function addSource(source = { id: "", text: "" }) {
  list.append(document.querySelector("#source").content.cloneNode(true));
  const [id, text] = fields(list.lastElementChild);
  [id.value, text.value] = [source.id, source.text];
  renumber();
  return text;
}

export function readSources() {
  return [...list.children].map(fields).map(([id, text]) => ({ id: id.value.trim(), text: text.value }));
}

export function setSources(sources) {
  list.replaceChildren();
  for (const source of sources) addSource(source);
}

if (list) {
  addSource();
  document.querySelector("#add-source").addEventListener("click", () => addSource().focus());
  list.addEventListener("click", (event) => {
    if (!event.target.closest("button")) return;
    event.target.closest(".source").remove();
    renumber();
    document.querySelector("#add-source").focus();
  });
}
