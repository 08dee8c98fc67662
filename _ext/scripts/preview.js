// A citation shows its equation on hover, on keyboard focus and on a first tap.
// An equation's own number shows the same name and links.
// EQUATIONS comes from _ext/previews.py.
"use strict";

(() => {
  const PAUSE = 150; // milliseconds, in which the pointer can pass over a citation or reach the box
  const MARGIN = 8; // pixels
  const box = Object.assign(document.createElement("div"), {
    className: "equation-preview",
    popover: "manual",
    role: "group",
    ariaLabel: "The cited equation",
  });
  let shown = null;
  let timer, firstTap;

  function citation({ target }) {
    const link = target.closest?.("article a");
    return link?.hash in EQUATIONS && !box.contains(link) ? link : null;
  }

  /** Below the citation, or above it if the screen ends first. */
  function place(link) {
    const line = link.getBoundingClientRect();
    const { width, height } = box.getBoundingClientRect();
    const column = link.closest("article").getBoundingClientRect();
    const left = Math.max(MARGIN, Math.min(line.left, column.right - width - MARGIN));
    const above = line.bottom + height > innerHeight && line.top > height;
    box.style.left = `${scrollX + left}px`;
    box.style.top = `${scrollY + (above ? line.top - height : line.bottom)}px`;
  }

  function show(link) {
    clearTimeout(timer);
    if (link === shown) return;
    shown = link;
    box.remove();
    if (!link) return;
    box.innerHTML = EQUATIONS[link.hash];
    if (link.matches(".equation-number")) {
      // The reader is at the formula and its derivation already.
      box.querySelectorAll(".math, nav > :first-child").forEach((part) => part.remove());
    }
    for (const way of box.querySelectorAll("a")) {
      way.href = document.documentElement.dataset.content_root + way.getAttribute("href");
    }
    link.after(box); // so that Tab goes on to its links
    box.showPopover();
    place(link);
    Overflow.watch(box);
  }

  addEventListener("pointerover", (event) => {
    if (event.pointerType === "touch") return;
    clearTimeout(timer);
    const link = citation(event);
    const held = box.contains(event.target) || shown?.matches(":focus, :has(+ :focus-within)");
    if (link || !held) timer = setTimeout(show, PAUSE, link);
  });
  addEventListener("focusin", (event) => {
    if (event.target.matches(":focus-visible") && !box.contains(event.target)) show(citation(event));
  });
  addEventListener("pointerdown", (event) => {
    firstTap = event.pointerType === "touch" && citation(event) !== shown;
  });
  addEventListener("click", (event) => {
    const link = firstTap ? citation(event) : null;
    if (link) event.preventDefault();
    if (!box.contains(event.target) || event.target.closest("a")) show(link);
    firstTap = false;
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    if (box.contains(document.activeElement)) shown.focus();
    show(null);
  });
})();
