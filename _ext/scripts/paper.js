// Print the whole page, dark on light. Like the PDF, it has every fold but the drawing code.
// An exam paper's marking scheme stays as the reader left it.
"use strict";

addEventListener("beforeprint", () => {
  const page = document.documentElement.dataset;
  const theme = page.theme;
  const folds = document.querySelectorAll("article details:not([open], .hide, .enlarge, .scheme)");
  page.theme = "light";
  folds.forEach((fold) => (fold.open = true));
  document.querySelectorAll("img").forEach((image) => (image.loading = "eager"));

  function restore() {
    page.theme = theme;
    folds.forEach((fold) => (fold.open = false));
  }
  addEventListener("afterprint", restore, { once: true });
});
