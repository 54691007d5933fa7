// What a page does without a server. The files that --html writes hold this script.

/** Scroll each wide drawing, and each long quotation, to the part that matters. */
export function reveal(root) {
  for (const drawing of root.querySelectorAll("[data-focus]")) {
    drawing.scrollLeft = drawing.dataset.focus * drawing.scrollWidth - drawing.clientWidth / 2;
  }
  for (const quotation of root.querySelectorAll("blockquote.long")) {
    quotation.scrollTop = (quotation.querySelector("mark")?.offsetTop ?? 0) - quotation.clientHeight / 4;
  }
}

function filterErrors(cell, search) {
  const errors = [...document.querySelectorAll(".error")].map((row) => [row, row.textContent.toLowerCase()]);
  const filter = () => {
    const wanted = search.value.trim().toLowerCase();
    for (const [row, text] of errors) {
      row.hidden = !(["", row.dataset.cell].includes(cell.value) && text.includes(wanted));
    }
    document.querySelector("#shown").textContent = errors.filter(([row]) => !row.hidden).length.toLocaleString("en");
  };
  cell.addEventListener("change", filter);
  search.addEventListener("input", filter);
  for (const count of document.querySelectorAll("a[data-cell]")) {
    count.addEventListener("click", () => {
      [cell.value, search.value] = [count.dataset.cell, ""];
      filter();
    });
  }
}

reveal(document);
if (document.querySelector("#cell")) filterErrors(document.querySelector("#cell"), document.querySelector("#search"));
