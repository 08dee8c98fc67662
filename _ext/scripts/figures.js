// A tap enlarges a figure that the screen has shrunk. It grows in place, so its slider still works.
"use strict";

(() => {
  const READABLE = 0.8; // of the width that it was drawn for, where a tick label is 13 pixels
  const WIDEST = 960;

  function offerEnlarging(image) {
    const frame = Object.assign(document.createElement("span"), { className: "figure-frame" });
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    image.replaceWith(frame, button);
    frame.append(image);
    const width = () => READABLE * Math.min(image.getAttribute("width") ?? WIDEST, WIDEST);

    function enlarge(on, across = 0) {
      frame.classList.toggle("enlarged", on);
      frame.style.setProperty("--enlarged", `${width()}px`);
      frame.scrollLeft = across * frame.scrollWidth - frame.clientWidth / 2;
      button.textContent = on ? "Fit to the screen" : "Enlarge the figure";
    }

    const toggle = (across) => enlarge(!frame.classList.contains("enlarged"), across);
    button.addEventListener("click", () => toggle(0));
    image.addEventListener("click", (event) => button.hidden || toggle(event.offsetX / image.width));
    new ResizeObserver(() =>
      requestAnimationFrame(() => {
        button.hidden = frame.clientWidth >= width();
        if (button.hidden) enlarge(false);
      }),
    ).observe(frame);
    enlarge(false);
    button.hidden = true;
    Overflow.watch(frame);
  }

  document.querySelectorAll("article img:not(.live-figure *)").forEach(offerEnlarging);

  // A slider's frames are fetched when it comes into view, so that it moves without a wait.
  const inView = new IntersectionObserver((entries) => {
    for (const { target: slider } of entries.filter((entry) => entry.isIntersecting)) {
      inView.unobserve(slider);
      const frames = slider.dataset.frames.split(" ");
      slider.fetched = frames.map((src) => Object.assign(new Image(), { src }));
    }
  });
  document.querySelectorAll(".prml4-slider").forEach((slider) => inView.observe(slider));
})();
