// Draws a section's findings, tables and charts for its choice.

const COLUMNS_ON_A_PHONE = 5; // A table with more is stacked there, as is any that does not fit.
const FILE_NAME_LETTERS = 40; // For each part of a saved chart's name.

function drawFindings({ name, choice }) {
  const within = (selector) => document.querySelectorAll(`#${name} ${selector}`);
  const has = (field) => choice[field] !== null && choice[field] !== "";
  for (const part of within("[data-for]")) {
    part.hidden = Object.entries(JSON.parse(part.dataset.for)).some(([key, value]) => choice[key] !== value);
  }
  for (const part of within("[data-if]")) part.hidden = !has(part.dataset.if);
  for (const part of within("[data-unless]")) part.hidden = has(part.dataset.unless);
  for (const part of within("[data-text]")) part.textContent = filled(part.dataset.text, choice);
}

function drawTable(target, section, figure, rows) {
  const add = (parent, tag, properties) => Object.assign(parent.appendChild(document.createElement(tag)), properties);
  const table = document.createElement("table");
  const head = table.createTHead().insertRow();
  const body = table.createTBody();
  const lines = rows.map(() => body.insertRow());
  for (const [title, template] of figure.columns) {
    const cells = rows.map((row) => filled(template, { ...section.choice, ...row }));
    if (cells.every((cell) => cell === null)) continue;
    const [heading, field] = [filled(title, section.choice), template.match(/\w+/)[0]];
    const className = rows.some((row) => typeof row[field] === "number") ? "number" : "text";
    add(head, "th", { textContent: heading, className, scope: "col" });
    lines.forEach((line, place) => (add(line, "td", { textContent: cells[place] ?? "–", className }).dataset.heading = heading));
  }
  for (const [place, line] of figure.picks ? lines.entries() : []) {
    const value = rows[place][figure.picks];
    line.className = value === section.choice[figure.picks] ? "pick chosen" : "pick";
    line.onclick = () => go(section, { [figure.picks]: value });
  }
  target.replaceChildren(table);
  table.classList.toggle("wide", head.cells.length > COLUMNS_ON_A_PHONE || table.offsetWidth > target.clientWidth);
}

// Vega cuts a title that is too long, so it gets one in lines.
function inLines(text, font, width) {
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const lines = [""];
  for (const word of text.match(/\S{1,20}\s*/gu) ?? []) {
    if (ruler.measureText(lines.at(-1) + word).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

function fileName(figure, choice) {
  const plain = (text) => [...text.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "")].slice(0, FILE_NAME_LETTERS).join("");
  return [figure.name, ...figure.keys.map((key) => plain(choice[key]))].join("_");
}

// Vega words a missing value as "null". A tooltip leaves that line out.
const withoutBlanks = (lines) => lines && Object.fromEntries(Object.entries(lines).filter(([, text]) => (text ?? "null") !== "null"));

async function drawChart(target, section, figure, rows, subtitle) {
  const { choice, selectors } = section;
  const spec = structuredClone(figure.spec);
  const width = target.clientWidth;
  const { font, title } = spec.config;
  const besideTheMenu = width - 50;
  for (const row of rows) row.Selected = selectors.every(({ key }) => row[key] === choice[key]);
  Object.assign(spec, { datasets: { rows }, width, autosize: { type: "fit-x", contains: "padding" } });
  spec.title.text = inLines(spec.title.text, `bold ${title.fontSize}px ${font}`, besideTheMenu);
  spec.title.subtitle = inLines(subtitle, `${title.subtitleFontSize}px ${font}`, besideTheMenu);
  spec.config.numberFormat = choice.NumberFormat;
  const holder = document.createElement("div");
  const drawn = await vegaEmbed(holder, spec, {
    renderer: "svg",
    actions: { export: true, source: false, compiled: false, editor: false },
    downloadFileName: fileName(figure, choice),
    scaleFactor: { png: 2 },
  });
  holder.style.padding = 0;
  const showTooltip = drawn.view.tooltip();
  drawn.view.tooltip((handler, event, item, lines) => showTooltip(handler, event, item, withoutBlanks(lines)));
  await drawn.view.runAsync(); // A new tooltip handler clears the drawing.
  drawn.view.addEventListener("click", (_, item) => {
    if (item?.datum?.CategoryCode !== undefined) go(section, { CategoryCode: item.datum.CategoryCode });
  });
  figure.drawn?.finalize();
  figure.drawn = drawn;
  target.replaceChildren(holder);
}

async function drawFigures(section) {
  const cards = section.figures.map((figure) => ({ figure, card: document.getElementById(figure.name) }));
  for (const { card } of cards) card.hidden = Boolean(section.choice.IsInDoubt) && !card.closest(".technical");
  const unfolded = cards.filter(({ card }) => !card.closest("details:not([open])"));
  for (const each of unfolded) {
    each.rows = rowsOf(each.figure, section.choice);
    each.card.classList.toggle("empty", !each.rows.length); // It may move the others, so it comes before any is measured.
  }
  for (const { figure, card, rows } of unfolded) {
    const target = card.querySelector(".drawing");
    const proviso = figure.keys.length ? section.choice.Proviso : null; // A figure with no keys is not about the choice.
    const subtitle = [...figure.keys.map((key) => labelOf(section.choice, key)), proviso].filter(Boolean).join(" · ");
    card.querySelector(".subtitle").textContent = subtitle;
    if (!rows.length) target.replaceChildren();
    else if (figure.spec) await drawChart(target, section, figure, rows, subtitle);
    else drawTable(target, section, figure, rows);
  }
}

// One drawing at a time, so that a slow one cannot land on top of a later choice.
let queue = Promise.resolve();
function redraw(section) {
  const main = document.querySelector("main");
  main.ariaBusy = "true";
  drawFindings(section);
  const last = (queue = queue.then(() => drawFigures(section)).catch(reportError));
  last.then(() => (main.ariaBusy = String(queue !== last)));
}
