// The rows that packing.py packed, and how their values are worded.
// Users' text is only compared, or set as text: it never enters markup or a Vega expression.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const content = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  for (const table of Object.values(content.data)) {
    for (const [name, { values, codes }] of Object.entries(table)) table[name] = codes?.map((code) => values[code]) ?? values;
  }
  return content;
}

const { sections, data } = await unpack(document.getElementById("content").textContent);

// The bundle offers d3's number formats only through a view.
const locale = (await vegaEmbed(document.createElement("div"), { marks: [] }, { mode: "vega" })).view.locale();

const placesIn = (table) => [...Object.values(table)[0].keys()];
const rowAt = (table, place) => Object.fromEntries(Object.entries(table).map(([name, values]) => [name, values[place]]));
const labelOf = (choice, key) => choice[`${key}Label`] ?? choice[key];

function rowsOf({ query, keys }, choice) {
  const table = data[query];
  const places = placesIn(table).filter((place) => keys.every((key) => table[key][place] === choice[key]));
  return places.map((place) => rowAt(table, place));
}

// Fills in "{Name}" or "{Name:format}", with a d3 format or "sql". A number with none takes the row's NumberFormat.
// The result is null if any of the values is.
function filled(template, row) {
  let isWhole = true;
  const text = template.replace(/\{(\w+):?([^}]*)\}/g, (_, name, format) => {
    const value = row[name];
    isWhole &&= value !== null;
    if (typeof value === "number") return locale.format(format || row.NumberFormat)(value);
    return format === "sql" ? `'${value?.replaceAll("'", "''")}'` : value;
  });
  return isWhole ? text : null;
}
