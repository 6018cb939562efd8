// Runs in the diagram's webview: draws the Mermaid text that the page holds, and zooms it.
/* global acquireVsCodeApi, document, getComputedStyle, mermaid */

const ZOOM_STEP = 1.25;
/** Any smaller, and a diagram that is fitted to the window could not be read. */
const SMALLEST_FIT = 0.5;

const editor = acquireVsCodeApi();
const canvas = document.querySelector("main");
const onClick = (id, action) => document.getElementById(id).addEventListener("click", action);

async function draw(source) {
  const { classList } = document.body;
  const isLight = classList.contains("vscode-light") || classList.contains("vscode-high-contrast-light");
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    theme: isLight ? "neutral" : "dark",
    fontFamily: getComputedStyle(document.body).fontFamily,
    maxTextSize: 2_000_000,
    maxEdges: 5000,
    er: { useMaxWidth: false },
  });
  canvas.innerHTML = (await mermaid.render("diagram", source)).svg;
  const svg = canvas.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const fit = Math.min(1, (canvas.clientWidth - 24) / width, (canvas.clientHeight - 24) / height);
  let scale = Math.max(fit, SMALLEST_FIT);
  const zoom = (factor) => {
    scale *= factor;
    svg.setAttribute("width", width * scale);
    svg.setAttribute("height", height * scale);
  };
  zoom(1);
  onClick("in", () => zoom(ZOOM_STEP));
  onClick("out", () => zoom(1 / ZOOM_STEP));
}

onClick("copy", () => editor.postMessage("copy"));
onClick("sql", () => editor.postMessage("sql"));
if (canvas.dataset.source) {
  draw(canvas.dataset.source).catch((error) => {
    canvas.textContent = `The diagram could not be drawn, but Copy Mermaid gives its text. ${error.message}`;
  });
}
