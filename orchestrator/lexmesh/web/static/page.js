// What a page does without a server. The files that --html writes hold this script.

const MARGIN_PX = 16;
const boxOf = (element) => element.getBoundingClientRect();

/** Scroll each wide drawing, and each long quotation, to the part that matters. */
export function reveal(root) {
  for (const drawing of root.querySelectorAll("[data-focus]")) {
    drawing.scrollLeft = drawing.dataset.focus * drawing.scrollWidth - drawing.clientWidth / 2;
  }
  for (const quotation of root.querySelectorAll("blockquote.long")) {
    quotation.scrollTop = (quotation.querySelector("mark")?.offsetTop ?? 0) - quotation.clientHeight / 4;
  }
  for (const grounds of root.querySelectorAll(".grounds")) {
    const claim = grounds.querySelector("article:not([hidden])");
    const header = boxOf(claim.querySelector("header")).height;
    grounds.style.setProperty("--header", `${header}px`);
    const mark = claim.querySelector(".quoted mark");
    if (!mark) continue;
    const [frame, evidence, name] = [grounds, mark, mark.closest(".quoted").firstElementChild].map(boxOf);
    // As little as shows the evidence, and never so far that it starts behind the header and the source's name.
    const room = evidence.top - frame.top - header - name.height - MARGIN_PX / 2;
    if (evidence.bottom > frame.bottom) grounds.scrollTop += Math.min(evidence.bottom - frame.bottom + MARGIN_PX, room);
  }
}

/** On a phone the grounds cover the foot of the screen. Scroll `part` of the text into the space above them. */
export function uncover(part) {
  const grounds = part.closest(".marked").querySelector(".grounds");
  if (!grounds || grounds.offsetWidth !== grounds.parentElement.clientWidth) return;
  const { top, bottom } = boxOf(part);
  const covered = bottom + 2 * MARGIN_PX - (innerHeight - grounds.offsetHeight);
  if (covered > 0 || top < 0) scrollBy(0, Math.min(top < 0 ? 0 : covered, top - MARGIN_PX)); // Of a long one, the start.
}

/** Show the grounds of one claim, in place of another's of the same text. */
function choose(claim) {
  for (const sibling of claim.closest(".written").querySelectorAll(".statement")) {
    sibling.ariaPressed = String(sibling === claim);
    document.getElementById(sibling.getAttribute("aria-controls")).hidden = sibling !== claim;
  }
  const grounds = claim.closest(".marked").querySelector(".grounds");
  grounds.scrollTop = 0;
  reveal(grounds.parentElement);
  uncover(claim);
}

function chooseByKey(event) {
  if (!event.target.matches(".statement") || event.altKey || event.ctrlKey || event.metaKey) return;
  const claims = [...event.target.closest(".written").querySelectorAll(".statement")];
  const at = claims.indexOf(event.target);
  const [next, previous, last] = [at + 1, at - 1, claims.length - 1];
  const moves = { Enter: at, " ": at, ArrowDown: next, ArrowRight: next, ArrowUp: previous, ArrowLeft: previous, Home: 0, End: last };
  const claim = claims[moves[event.key]];
  if (!claim) return;
  event.preventDefault();
  claim.focus();
  choose(claim);
}

/** Return the user's words in a row of a report, with its id and its rules. Captions are in every row. */
function wordsOf(row) {
  const parts = [...row.querySelectorAll(".id, .claim, blockquote, q, .finding code")];
  const withoutGaps = (part) => [...part.childNodes].map((node) => (node.className === "gap" ? "\n" : node.textContent));
  return parts.map((part) => withoutGaps(part).join("")).join("\n").toLowerCase();
}

/** Filter and search a report's rows. The choice is kept in the tab's history, so Back and Reload restore it. */
function filterRows(kind, search) {
  const rows = [...document.querySelectorAll(".error")].map((row) => [row, row.dataset.kinds.split(" "), wordsOf(row)]);
  const show = () => {
    const wanted = search.value.trim().toLowerCase();
    for (const [row, kinds, words] of rows) row.hidden = !(["", ...kinds].includes(kind.value) && words.includes(wanted));
    document.querySelector("#shown").textContent = rows.filter(([row]) => !row.hidden).length.toLocaleString("en");
  };
  const restore = () => {
    [kind.value, search.value] = history.state ?? ["", ""];
    show();
  };
  for (const control of [kind, search]) {
    control.addEventListener("input", () => {
      show();
      history.replaceState([kind.value, search.value], "");
    });
  }
  for (const count of document.querySelectorAll("a[data-kind]")) {
    count.addEventListener("click", (event) => {
      event.preventDefault();
      history.pushState([count.dataset.kind, ""], "");
      restore();
      document.querySelector(count.hash).scrollIntoView();
      kind.focus({ preventScroll: true });
    });
  }
  addEventListener("popstate", restore);
  restore();
}

document.addEventListener("click", (event) => {
  const claim = event.target.closest(".statement");
  if (claim) choose(claim);
});
document.addEventListener("keydown", chooseByKey);
// Only by keyboard, since a claim that moved under a finger would miss its click.
document.addEventListener("focusin", ({ target }) => target.matches(".written :focus-visible") && uncover(target));
// What is folded away has no size to scroll by.
document.addEventListener("toggle", (event) => reveal(event.target), true);

reveal(document);
if (document.querySelector("#errors #kind")) filterRows(document.querySelector("#kind"), document.querySelector("#search"));
