// What is wider than the screen: a table is stacked, and anything else scrolls and says so.
"use strict";

const Overflow = (() => {
  const SLACK = 2; // pixels by which an italic letter may overhang its box
  const watched = [];

  function stack(box) {
    const table = box.querySelector(":scope > table.table");
    if (!table) return;
    table.classList.remove("stacked");
    table.classList.toggle("stacked", box.scrollWidth > box.clientWidth + SLACK);
  }

  function mark(boxes) {
    // Measure all before changing any, so that the page is laid out once.
    const hidden = boxes.map((box) => box.scrollWidth - box.clientWidth);
    const passed = boxes.map((box) => box.scrollLeft);
    boxes.forEach((box, i) => {
      box.classList.toggle("scrolls", hidden[i] > SLACK);
      box.classList.toggle("goes-on", hidden[i] - passed[i] > SLACK);
    });
  }

  const observer = new ResizeObserver((entries) => {
    const boxes = entries.map((entry) => entry.target);
    // Stacking resizes the box, which an observer may not do within its frame.
    requestAnimationFrame(() => {
      boxes.forEach(stack);
      mark(boxes);
    });
  });

  function watch(box) {
    watched.push(box);
    observer.observe(box);
    box.addEventListener("scroll", () => mark([box]), { passive: true });
  }

  for (const table of document.querySelectorAll("article table.table")) {
    const names = [...table.querySelectorAll("thead th")];
    for (const cell of table.querySelectorAll("tbody td")) {
      const name = names[cell.cellIndex]?.cloneNode(true);
      if (!name?.textContent.trim() || cell.cellIndex === 0) continue;
      if (!cell.textContent.trim()) continue;
      const label = Object.assign(document.createElement("span"), { className: "column-name" });
      label.append(...(name.querySelector("p") ?? name).childNodes);
      (cell.querySelector("p") ?? cell).prepend(label);
    }
  }
  document
    .querySelectorAll("article :is(pre, .pst-scrollable-table-container, .output.text_html)")
    .forEach(watch);

  document.fonts.addEventListener("loadingdone", () => mark(watched));

  return { watch };
})();
