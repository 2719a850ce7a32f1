// Makes a click one action, on the button that was aimed at, although rows come and go.

const AIM_MILLIS = 700;

let stillUntil = 0;

const hold = (event) => event.target.closest("button") && (stillUntil = performance.now() + AIM_MILLIS);

/** Nothing is redrawn between the pointer's arrival at a button and its click, unless that takes long. */
function whenStill(draw) {
  if (performance.now() < stillUntil) setTimeout(whenStill, 20, draw);
  else draw();
}

preact.options.debounceRendering = (draw) => queueMicrotask(() => whenStill(draw));
addEventListener("pointerover", (event) => performance.now() > stillUntil + AIM_MILLIS && hold(event), true);
addEventListener("pointerdown", hold, true);
addEventListener(
  "click",
  (event) => {
    stillUntil = 0;
    // By the second click of a double one, another button may be under the pointer.
    if (event.detail > 1 && event.target.closest("button, a")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);
