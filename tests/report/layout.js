// What is wrong with the page as the browser has laid it out.
async () => {
  const faults = [];
  const touch = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
  const within = (a, b) =>
    a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;

  for (const figure of document.querySelectorAll("svg")) {
    const labels = [...figure.querySelectorAll("text")];
    const things = [...labels, ...figure.querySelectorAll("image")];
    const boxes = things.map((thing) => thing.getBoundingClientRect());
    labels.forEach((label, i) => {
      if (!within(boxes[i], figure.getBoundingClientRect())) {
        faults.push(`"${label.textContent}" is cut off`);
      }
      for (let j = i + 1; j < things.length; ++j) {
        if (touch(boxes[i], boxes[j])) {
          faults.push(`"${label.textContent}" overlaps "${things[j].textContent || "a map"}"`);
        }
      }
    });
  }
  for (const element of document.querySelectorAll("image")) {
    const image = Object.assign(new Image(), { src: element.href.baseVal });
    await image.decode().catch(() => faults.push("an image cannot be decoded"));
  }
  if (document.querySelector("script, img")) faults.push("a name became markup");
  if (/\b(nan|inf)\b/i.test(document.body.textContent.replace(/^.* = .*$/gm, ""))) {
    faults.push("a raw nan or inf is shown");
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
  return faults;
}
