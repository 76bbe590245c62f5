// Draws each figure from the rows that match its section's selectors.
// Users' text is only compared, or set as text: it never enters markup or a Vega expression.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const { sections, data } = await unpack(document.getElementById("content").textContent);

function rowsOf(query, keys = [], choice = {}) {
  const columns = Object.entries(data[query]);
  const rows = [];
  columns[0]?.[1].forEach((_, index) => {
    if (keys.every((key) => data[query][key][index] === choice[key])) {
      rows.push(Object.fromEntries(columns.map(([name, values]) => [name, values[index]])));
    }
  });
  return rows;
}

// A format such as ".2f" or ".1%".
function formatted(value, format) {
  const digits = Number(format.match(/\d/));
  const style = format.endsWith("%") ? "percent" : "decimal";
  return value.toLocaleString("en-US", { style, minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function drawTable(target, figure, rows) {
  const table = document.createElement("table");
  const columns = Object.entries(figure.columns);
  const add = (line, tag, text, format) =>
    Object.assign(line.appendChild(document.createElement(tag)), { textContent: text, className: format ? "number" : "" });
  const head = table.createTHead().insertRow();
  for (const [, [heading, format]] of columns) add(head, "th", heading, format);
  const body = table.createTBody();
  for (const row of rows) {
    const line = body.insertRow();
    for (const [name, [, format]] of columns) {
      const value = row[name];
      add(line, "td", value === null ? "–" : format ? formatted(value, format) : value, format);
    }
  }
  target.replaceChildren(table);
}

async function drawChart(target, section, figure, rows) {
  const { choice, selectors } = section;
  const spec = structuredClone(figure.spec);
  const width = target.clientWidth;
  for (const row of rows) row.Selected = selectors.every((key) => row[key] === choice[key]);
  Object.assign(spec, { datasets: { rows }, width, autosize: { type: "fit-x", contains: "padding" } });
  Object.assign(spec.title, { subtitle: figure.keys.map((key) => choice[key]).join(" · "), limit: width - 20 });
  if (spec.height?.step) spec.height = spec.height.step * rows.length; // Vega-Lite fits no stepped chart.
  spec.config.numberFormat = choice.NumberFormat;
  const holder = document.createElement("div");
  const drawn = await vegaEmbed(holder, spec, {
    renderer: "svg",
    actions: { export: true, source: false, compiled: false, editor: false },
    downloadFileName: figure.name,
    scaleFactor: { png: 2 },
  });
  holder.style.padding = 0;
  drawn.view.addEventListener("click", (_, item) => {
    if (item?.datum?.CategoryCode !== undefined) choose(section, { CategoryCode: item.datum.CategoryCode });
  });
  figure.drawn?.finalize();
  figure.drawn = drawn;
  target.replaceChildren(holder);
}

async function drawSection(section) {
  for (const figure of section.figures) {
    const card = document.getElementById(figure.name);
    const target = card.querySelector(".drawing");
    const rows = rowsOf(figure.query, figure.keys, section.choice);
    card.classList.toggle("empty", !rows.length);
    if (!rows.length) target.replaceChildren();
    else if (figure.spec) await drawChart(target, section, figure, rows);
    else drawTable(target, figure, rows);
  }
}

// One drawing at a time, so that a slow one cannot land on top of a later choice.
let queue = Promise.resolve();
function redraw(section) {
  const main = document.querySelector("main");
  main.ariaBusy = "true";
  const last = (queue = queue.then(() => drawSection(section)).catch(reportError));
  last.then(() => (main.ariaBusy = String(queue !== last)));
}

// Each selector offers what exists under those before it, and keeps its value if it can.
function choose(section, wanted) {
  let choices = rowsOf(section.choices);
  for (const key of section.selectors) {
    const values = [...new Set(choices.map((choice) => choice[key]))];
    const value = [wanted[key], section.choice?.[key]].find((each) => values.includes(each)) ?? values[0];
    values.sort(new Intl.Collator("en", { numeric: true }).compare);
    const select = document.querySelector(`#${section.name} select[name=${key}]`);
    select.replaceChildren(...values.map((each) => new Option(each, each, false, each === value)));
    select.onchange = () => choose(section, { [key]: select.value });
    choices = choices.filter((choice) => choice[key] === value);
  }
  section.choice = choices[0];
  document.querySelector(`#${section.name} .alert`).textContent = section.choice.Caution;
  redraw(section);
}

for (const section of sections) choose(section, {});

for (const link of document.querySelectorAll("a[data-choice]")) {
  const section = sections.find(({ name }) => `#${name}` === link.hash);
  link.onclick = () => choose(section, JSON.parse(link.dataset.choice));
}

let drawnWidth = document.body.clientWidth;
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    if (document.body.clientWidth !== drawnWidth) sections.forEach(redraw);
    drawnWidth = document.body.clientWidth;
  }, 200);
});
