// One reference: moving its crop, and comparing its encodes with the original in place.
import { change, say } from "./change.js";

function offerCrop(form) {
  const { left, top } = form.elements;
  const [source, frame] = ["source", "window"].map((id) => document.getElementById(id));
  const controls = form.querySelector("fieldset");
  const [width, height] = [Number(form.dataset.width), Number(form.dataset.height)];
  const [across, down] = [width + Number(left.max), height + Number(top.max)];

  function show() {
    frame.style.left = `${(100 * left.value) / across}%`;
    frame.style.top = `${(100 * top.value) / down}%`;
    frame.style.width = `${(100 * width) / across}%`;
    frame.style.height = `${(100 * height) / down}%`;
  }

  function centreOn(event) {
    if (event.buttons !== 1 || controls.disabled) {
      return;
    }
    const box = source.getBoundingClientRect();
    const within = (value, input) => Math.round(Math.min(Math.max(value, 0), input.max));
    left.value = within(((event.clientX - box.left) / box.width) * across - width / 2, left);
    top.value = within(((event.clientY - box.top) / box.height) * down - height / 2, top);
    source.setPointerCapture(event.pointerId);
    show();
  }

  source.addEventListener("pointerdown", centreOn);
  source.addEventListener("pointermove", centreOn);
  form.addEventListener("input", show);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    controls.disabled = true;
    say("Encoding and scoring the new crop…");
    const corner = { left: left.valueAsNumber, top: top.valueAsNumber };
    if (await change("crop", { reference: form.dataset.reference, ...corner })) {
      location.reload();
    } else {
      controls.disabled = false;
    }
  });
  show();
}

function offerOriginal(image) {
  const own = image.src;
  image.addEventListener("pointerdown", () => {
    image.src = document.querySelector("#original img").src;
  });
  for (const ending of ["pointerup", "pointerleave", "pointercancel"]) {
    image.addEventListener(ending, () => {
      image.src = own;
    });
  }
}

document.querySelectorAll("#crop").forEach(offerCrop);
document.querySelectorAll(".ladder img").forEach(offerOriginal);
