// Keeps the selectors, the figures and the address in step. The address is the whole state:
// #SECTION?SECTION.SELECTOR=VALUE&...

const collator = new Intl.Collator("en", { numeric: true });
const elementOf = (section) => document.getElementById(section.name);

function address() {
  const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { place, parameters: new URLSearchParams(query) };
}

// Each selector offers what exists under those before it, and takes the wanted value if it can.
function resolve(section, wanted) {
  const table = data[section.choices];
  const offers = [];
  let places = placesIn(table);
  for (const { key } of section.selectors) {
    const labels = table[`${key}Label`] ?? table[key];
    const offer = new Map();
    for (const place of places) offer.set(table[key][place], labels[place]);
    const usual = table[key][places.find((place) => table.IsDefault?.[place]) ?? places[0]];
    const value = offer.has(wanted[key]) ? wanted[key] : usual;
    places = places.filter((place) => table[key][place] === value);
    offers.push(offer);
  }
  return { choice: rowAt(table, places[0]), offers };
}

function show(section, wanted) {
  const { choice, offers } = resolve(section, wanted);
  const missing = [];
  section.selectors.forEach(({ key, label, is_sorted }, place) => {
    const options = [...offers[place]];
    if (is_sorted) options.sort(([one], [other]) => collator.compare(one, other));
    const select = elementOf(section).querySelector(`select[name=${key}]`);
    select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === choice[key])));
    select.onchange = () => go(section, { [key]: select.value });
    select.parentElement.hidden = options.length === 1;
    if (wanted[key] !== null && wanted[key] !== choice[key]) {
      missing.push(`There is no ${label.toLowerCase()} “${wanted[key]}” here, so this is “${labelOf(choice, key)}”.`);
    }
  });
  section.choice = choice;
  elementOf(section).querySelector("[role=status]").textContent = [...missing, choice.Caution ?? ""].join(" ").trim();
  redraw(section);
}

// Returns the sections that changed.
function followAddress() {
  const { parameters } = address();
  return sections.filter((section) => {
    const wanted = Object.fromEntries(section.selectors.map(({ key, name }) => [key, parameters.get(`${section.name}.${name}`)]));
    if (section.wanted === JSON.stringify(wanted)) return false;
    section.wanted = JSON.stringify(wanted);
    show(section, wanted);
    return true;
  });
}

// An entry of the history is marked once it has been shown. When Back returns to it, the browser restores the place on the page.
function markAsSeen() {
  history.replaceState("seen", "");
}

function visit(hash) {
  location.hash = hash;
  markAsSeen();
  followAddress();
}

// A later selector keeps its value, so that the page can say if that is not on offer. The first starts the others anew.
function go(section, wanted) {
  const { parameters } = address();
  const isAnew = section.selectors[0]?.key in wanted;
  const choice = { ...(isAnew ? resolve(section, { ...section.choice, ...wanted }).choice : section.choice), ...wanted };
  for (const { key, name } of section.selectors) parameters.set(`${section.name}.${name}`, choice[key]);
  visit(`${section.name}?${parameters}`);
}

// A link shows what it would in a new tab, and leaves the other sections as they are.
function follow(link, section) {
  const others = [...address().parameters].filter(([name]) => !name.startsWith(`${section.name}.`));
  const own = [...new URLSearchParams(link.hash.split("?")[1])];
  visit(`${section.name}?${new URLSearchParams([...others, ...own])}`);
}

followAddress();
queue.then(() => document.getElementById(address().place)?.scrollIntoView());
markAsSeen();
addEventListener("hashchange", () => {
  followAddress();
  if (history.state) return;
  document.getElementById(address().place)?.scrollIntoView();
  markAsSeen();
});

for (const section of sections) {
  elementOf(section).querySelector(".technical")?.addEventListener("toggle", () => redraw(section));
  for (const link of document.querySelectorAll(`a[href="#${section.name}"], a[data-section="${section.name}"]`)) {
    link.onclick = (event) => {
      event.preventDefault();
      if (link.dataset.section) follow(link, section);
      else go(section, {});
      elementOf(section).scrollIntoView();
    };
  }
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
