// Draws the charts and keeps the patent list in step with them. Data only ever reaches the page as text nodes.
"use strict";

const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const { families, facets, names, charts } = JSON.parse(byId("data").textContent);
const everyRow = [...families.id.keys()].sort((one, other) => families.year[other] - families.year[one]);
const picked = (group) => Number(document.querySelector(`[name=${group}]:checked`)?.value ?? 0);
const drawn = new Set(); // a chart cannot measure itself until it is on show

facets.forEach((facet, position) => {
  facet.nodeById = new Map(facet.nodes.map((node) => [node.id, node]));
  facet.parents = new Set([facet.top, ...facet.nodes.flatMap((node) => node.lineage.slice(0, -1))]);
  facet.select = document.querySelectorAll("#list select")[position];
});

let mark = []; // the [column, value] pairs of the chart mark that was clicked
let listed = [];
const searchable = new Array(everyRow.length); // filled as rows are searched
const numbers = new Array(everyRow.length); // likewise

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function textOf(row) {
  const { id, members, title, owners, abstract } = families;
  return (searchable[row] ??= folded([id[row], ...members[row], title[row], ...owners[row], abstract[row]].join(" ")));
}

// A publication number as its office and its digits, without the padding and prefixes in which databases differ.
function numberParts(text) {
  const bare = folded(text).replace(/.*\/patent\/(\w+).*/, "$1").replace(/pat(ent)?|pub(lication)?|no\.|[\W_]/g, "");
  const [, office, series, written] = bare.match(/^((?!re|pp)[a-z]{2})?([a-z]{0,2})0*(\d{5,13})[a-z]{0,2}\d?$/) ?? [];
  if (!written) return null;
  let digits = written.replace(/^10(?=(19|20)\d{9}$)/, "");
  if (office === "wo" && digits.length <= 8) {
    digits = bare.match(/\d+/)[0].replace(/^\d\d/, (year) => (year >= "78" ? "19" : "20") + year);
  }
  return { office, serial: series + digits.replace(/^((?:19|20)\d\d)(?=\d{5})0+/, "$1") };
}

function hasNumber(row, { office, serial }) {
  numbers[row] ??= [families.id[row], ...families.members[row]].map(numberParts).filter(Boolean);
  return numbers[row].some((own) => own.serial === serial && (!office || own.office === office));
}

function has(row, column, value) {
  const held = families[column][row];
  return Array.isArray(held) ? held.includes(value) : held === value;
}

// A test of whether a row lies in the category that is chosen in a facet.
function inChosen({ places, nodes, select: { value } }) {
  const below = new Set(nodes.filter((node) => node.lineage.includes(value)).map((node) => node.id));
  return (row) => places[row].some((node) => below.has(node));
}

function placing(row, facet, part) {
  return facet.places[row].map((node) => facet.nodeById.get(node)[part]).join("; ") || "Not sorted";
}

function entry(row) {
  const { id, title, owners, year, status, members, link, abstract } = families;
  const facts = [id[row], owners[row].join("; "), year[row], status[row]].filter(Boolean).join(" · ");
  const placings = facets.map((facet) => {
    const machine = facet.byReader[row] ? "AI reader" : "model";
    const placed = facet.sure[row] < 0 ? ", by a person’s or imported label" : `, by the ${machine}, ${facet.sure[row]}% sure`;
    const words = [facet.name && `${facet.name}: `, placing(row, facet, "name"), facet.places[row].length && placed];
    return element("small", ...words.filter(Boolean));
  });
  const details = element(
    "details",
    element("summary", title[row] || "No title", element("small", facts), ...placings),
    element("p", abstract[row] || "No abstract."),
    ...facets.map((facet) => element("p", `${facet.name || "Category"}: ${placing(row, facet, "path")}`)),
  );
  if (members[row].length) details.append(element("p", `Family: ${members[row].join(", ")}`));
  if (link[row]) {
    const source = element("a", "Open in Google Patents");
    details.append(element("p", Object.assign(source, { href: link[row], target: "_blank" })));
  }
  return details;
}

function showMore() {
  const shown = byId("patents").childElementCount;
  byId("patents").append(...listed.slice(shown, shown + PAGE_SIZE).map(entry));
  byId("more").hidden = shown + PAGE_SIZE >= listed.length;
}

function drawList() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const number = numberParts(byId("search").value);
  const tests = facets.filter(({ select, top }) => select.value !== top).map(inChosen);
  listed = everyRow.filter(
    (row) =>
      tests.every((passes) => passes(row)) &&
      mark.every(([column, value]) => has(row, column, value)) &&
      ((number && hasNumber(row, number)) || words.every((word) => textOf(row).includes(word))),
  );
  byId("count").textContent = `${listed.length.toLocaleString("en")} ${listed.length === 1 ? "family" : "families"}`;
  byId("mark").textContent = mark.map(([column, value]) => names[column]?.[value] ?? value).join(" · ");
  byId("reset").hidden = !tests.length && !mark.length && !words.length;
  byId("patents").replaceChildren();
  byId("scroller").scrollTop = 0;
  showMore();
}

function draw(id, { data, layout }) {
  const style = getComputedStyle(document.body);
  const font = { color: style.color, family: style.fontFamily };
  const grid = { gridcolor: style.getPropertyValue("--rule") };
  const themed = { ...layout, font, xaxis: { ...layout.xaxis, ...grid }, yaxis: { ...layout.yaxis, ...grid } };
  return Plotly.react(id, data, themed, { displayModeBar: false, responsive: true });
}

function centre({ select, parents, nodeById }) {
  return parents.has(select.value) ? select.value : nodeById.get(select.value).lineage.at(-2);
}

function drawSunburst() {
  const facet = facets[picked("facet")];
  const { data, layout } = Object.values(facet.sunbursts)[picked(`colouring-${picked("facet")}`)];
  return draw("sunburst", { data: [{ ...data[0], level: centre(facet) }], layout });
}

function update() {
  drawList();
  drawSunburst();
}

function showMark(columns, values) {
  byId("search").value = "";
  for (const { select, top } of facets) select.value = top;
  mark = columns.map((column, position) => [column, values[position]]);
  update();
  byId("landscape").scrollIntoView();
}

// Shows the parts that the switches pick, and draws the charts among them.
async function showPicked() {
  for (const part of document.querySelectorAll("[data-shown]")) {
    const [group, position] = part.dataset.shown.split(" ");
    part.hidden = picked(group) !== Number(position);
  }
  for (const [id, chart] of Object.entries(charts)) {
    await new Promise((resume) => setTimeout(resume)); // lets the list answer while the rest is drawn
    if (byId(id).closest("[hidden]")) continue;
    const isNew = !drawn.has(id);
    drawn.add(id);
    const plot = await draw(id, chart);
    if (!isNew) Plotly.Plots.resize(plot).catch(() => {}); // it may be hidden again by now
    else if (chart.columns.length) {
      plot.on("plotly_click", ({ points: [{ customdata }] }) => customdata && showMark(chart.columns, customdata));
    }
  }
}

async function start() {
  for (const { name, nodes, top, select } of facets) {
    const words = (node) => (name ? `${name}: ${node.path || "any"}` : node.path || node.name);
    select.append(...nodes.filter((node) => node.lineage.includes(top)).map((node) => new Option(words(node), node.id)));
    select.onchange = update;
  }
  const redraw = () => [drawSunburst(), showPicked()];
  for (const group of document.querySelectorAll("fieldset")) group.onchange = redraw;
  matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  byId("search").oninput = drawList;
  byId("more").onclick = showMore;
  byId("reset").onclick = () => showMark([], []);
  drawList();
  showPicked();

  (await drawSunburst()).on("plotly_sunburstclick", ({ points: [{ id }] }) => {
    const facet = facets[picked("facet")];
    facet.select.value = id === centre(facet) && id !== facet.top ? facet.nodeById.get(id).lineage.at(-2) : id;
    mark = [];
    update();
    return false; // the zoom is ours, so that the list and the chart cannot disagree
  });
}

start();
