// Typeset formulas as they come near the screen. A long page has hundreds, and all take seconds.
"use strict";

const Mathematics = (() => {
  const TAG = /\\tag\{([^{}]*)\}/g;
  const ALWAYS_FITS = 12; // ems
  const waiting = new Set();

  // The number goes beside the formula's box, so that it neither scrolls away nor is cut off.
  function setOut(display) {
    const formula = Object.assign(document.createElement("div"), { className: "formula" });
    const tex = display.textContent;
    const tags = [...tex.matchAll(TAG)];
    formula.textContent = tags.length === 1 ? tex.replace(TAG, "") : tex;
    display.replaceChildren(formula);
    if (tags.length === 1) {
      const number = document.createElement("span");
      number.className = "equation-number";
      number.textContent = `(${tags[0][1]})`;
      display.append(number);
    }
  }

  // Formulas above the screen change height. Not every browser makes up for that itself.
  function keepingPlace(change) {
    const edge = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) - 2;
    const blocks = document.querySelectorAll("article :is(h1, h2, h3, h4, p, pre, div.math)");
    const top = (block) => block.getBoundingClientRect().top;
    const shown = (block) => !block.closest("details:not([open])");
    const first = [...blocks].find((block) => shown(block) && top(block) >= edge);
    const before = first && top(first);
    change();
    if (first && scrollY > 0) scrollBy(0, top(first) - before);
  }

  // From its width in ems, the style sheet can shrink a formula to any screen or paper.
  function fit(boxes) {
    const ems = boxes.map((box) => {
      const width = box.querySelector("mjx-math")?.getBoundingClientRect().width;
      return width / parseFloat(getComputedStyle(box).fontSize);
    });
    boxes.forEach((box, i) => {
      if (!(ems[i] > ALWAYS_FITS)) return;
      box.style.setProperty("--ems", ems[i]);
      box.classList.add("long");
      Overflow.watch(box);
    });
  }

  function typeset(elements) {
    const batch = elements.filter((element) => waiting.delete(element));
    if (batch.length === 0) return;
    batch.forEach((element) => nearby.unobserve(element));
    keepingPlace(() => {
      MathJax.typeset(batch);
      MathJax.typesetClear(); // or each batch would go through all the earlier ones
      batch.forEach((element) => element.classList.add("typeset"));
      fit(batch.map((element) => element.querySelector(".formula") ?? element));
    });
  }

  const nearby = new IntersectionObserver(
    (entries) => {
      const near = entries.filter((entry) => entry.isIntersecting);
      typeset(near.map((entry) => entry.target));
    },
    { rootMargin: "100% 0px" },
  );

  document.querySelectorAll("article div.math").forEach(setOut);
  addEventListener("DOMContentLoaded", async () => {
    await window.MathJax?.startup?.promise;
    for (const element of document.querySelectorAll(".math")) {
      waiting.add(element);
      nearby.observe(element);
    }
  });

  return { typesetAll: () => typeset([...waiting]) };
})();
