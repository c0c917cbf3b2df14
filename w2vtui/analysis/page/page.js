// Shows what Python worked out. Only a sum's neighbours and their map are computed here.
// Users' words reach the document as text nodes, never as markup.

const NEIGHBOURS = 10;
const MOST_MAPPED = 40;
const SUGGESTIONS = 6;
const byId = (id) => document.getElementById(id);

// ---- The data

function bytesOf(id) {
  const packed = atob(byId(id).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = packed.charCodeAt(at);
  return bytes;
}

byId("remark").textContent = "Opening…";
const unpacked = new Blob([bytesOf("data")]).stream().pipeThrough(new DecompressionStream("gzip"));
const { words, titles, counts, examples, lacking, courses, passages } = await new Response(unpacked).json();
const numbers = new Int8Array(bytesOf("vectors").buffer);
const dim = numbers.length / words.length;
const pageTitle = document.title;

const vectorOf = (row) => numbers.subarray(row * dim, (row + 1) * dim);
const nameOf = (row) => titles[row] || words[row];

function dot(first, second) {
  let sum = 0;
  for (let at = 0; at < dim; at++) sum += first[at] * second[at];
  return sum;
}

const norms = words.map((_, row) => Math.sqrt(dot(vectorOf(row), vectorOf(row))));
const cosine = (first, second) => dot(vectorOf(first), vectorOf(second)) / (norms[first] * norms[second]);

// ---- Finding words

const fold = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[\s_]+/g, " ")
    .trim();
const exactRows = new Map(words.map((word, row) => [word, row]));
const foldedRows = new Map();
for (const names of [words, titles]) {
  names.map(fold).forEach((name, row) => name && !foldedRows.has(name) && foldedRows.set(name, row));
}
const find = (text) => exactRows.get(text) ?? exactRows.get(text.trim()) ?? foldedRows.get(fold(text));
const typable = (row) => (find(nameOf(row)) === row ? nameOf(row) : words[row]);

/** The terms of `a - b + c`. A sign inside a known word, as in well-known, belongs to it. */
function termsOf(query) {
  const split = (text, signs, sign) => {
    if (find(text) !== undefined) return [{ sign, text }];
    const parts = text.split(signs);
    const signOf = (at) => (at ? (parts[at - 1] === "+" ? 1 : -1) : sign);
    return parts.flatMap((part, at) => (at % 2 || !part.trim() ? [] : [{ sign: signOf(at), text: part.trim() }]));
  };
  const spaced = split(query, /(?:^|\s)([-+−–])/, 1);
  const terms = spaced.flatMap(({ sign, text }) => split(text, query.includes("+") ? /([-+−])/ : /(−)/, sign));
  return terms.map((term) => ({ ...term, row: find(term.text) }));
}

const written = (terms, name) =>
  terms.map((term, at) => (term.sign < 0 ? "− " : at ? "+ " : "") + name(term)).join(" ");

/** The rows of the names that begin with a text, and then of those that hold it. */
function completions(text) {
  const [typed, beginning, holding] = [fold(text), [], []];
  for (const [name, row] of foldedRows) {
    if (name.startsWith(typed)) beginning.push(row);
    else if (name.includes(typed)) holding.push(row);
  }
  return [...new Set([...beginning, ...holding])].slice(0, SUGGESTIONS);
}

/** The rows of the names that share most letters and pairs of letters with a text. */
function spelledLike(text) {
  const bare = (name) => ` ${name.normalize("NFD").replace(/[\u0300-\u036f]/g, "")} `;
  const typed = bare(fold(text).slice(0, 40));
  const pieces = [...typed.trim(), ...Array.from(typed.slice(1), (_, at) => typed.slice(at, at + 2))];
  const alike = [];
  for (const [name, row] of foldedRows) {
    const other = bare(name);
    let shared = 0;
    for (const piece of pieces) shared += other.includes(piece);
    const score = shared / (typed.length + other.length - 3 + Math.abs(typed.length - other.length));
    if (score > 0.45) alike.push({ row, score });
  }
  return alike
    .sort((a, b) => b.score - a.score)
    .slice(0, SUGGESTIONS)
    .map(({ row }) => row);
}

/** The other words nearest to the sum, in order and with their cosines; none if the terms cancel out. */
function ranking(terms) {
  const sum = new Float32Array(dim);
  for (const { sign, row } of terms) vectorOf(row).forEach((value, at) => (sum[at] += (sign * value) / norms[row]));
  const length = Math.hypot(...sum);
  if (!(length > 1e-4)) return [];
  const asked = new Set(terms.map(({ row }) => row));
  const best = [];
  for (let row = 0; row < words.length; row++) {
    let product = 0;
    for (let at = 0, from = row * dim; at < dim; at++) product += sum[at] * numbers[from + at];
    const score = product / norms[row] / length;
    if (score > (best[MOST_MAPPED - 1]?.score ?? -Infinity) && !asked.has(row)) {
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { row, score });
    }
  }
  return best.slice(0, MOST_MAPPED);
}

// ---- Elements

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const isolated = (text) => element("bdi", {}, text);
const addressOf = (query) => `#${new URLSearchParams({ q: query })}`;
const link = (query, ...children) => element("a", { href: addressOf(query) }, ...children);
const wordLink = (word) => (exactRows.has(word) ? link(word, isolated(nameOf(exactRows.get(word)))) : isolated(word));
const named = (terms) => written(terms, ({ row, text }) => `\u2068${row === undefined ? text : nameOf(row)}\u2069`);
const queryLink = (query) => link(query, named(termsOf(query)));
const [plain, hundredths] = [0, 2].map((minimumFractionDigits) => Intl.NumberFormat("en", { minimumFractionDigits }));
const figure = (value, format = plain) => format.format(value).replace("-", "−");

function showNeighbours(ranked) {
  const items = ranked.slice(0, NEIGHBOURS).map(({ row, score }) => {
    const item = link(words[row], isolated(nameOf(row)), element("span", { class: "quiet" }, score.toFixed(2)));
    item.style.setProperty("--share", `${100 * Math.max(score, 0)}%`);
    return element("li", {}, item);
  });
  byId("neighbours").replaceChildren(...items);
}

// ---- The map

/** Points whose distances follow 1 − cosine, by stress majorisation from a spiral. */
function flattened(rows) {
  const wanted = rows.map((first) => rows.map((second) => 1 - cosine(first, second)));
  let points = rows.map((_, at) => [Math.sqrt(at) * Math.cos(2.4 * at), Math.sqrt(at) * Math.sin(2.4 * at)]);
  for (let round = 0; round < 100; round++) {
    points = points.map(([x, y], at) => {
      const next = [0, 0];
      for (let other = 0; other < rows.length; other++) {
        const across = x - points[other][0];
        const down = y - points[other][1];
        const pull = wanted[at][other] / (Math.sqrt(across * across + down * down) + 1e-9) / rows.length;
        next[0] += pull * across;
        next[1] += pull * down;
      }
      return next;
    });
  }
  return points;
}

/** Moves two labels apart along the axis on which they overlap least. Returns how far they did. */
function partPair(first, second) {
  const gap = (axis) => first.centre[axis] - second.centre[axis];
  const overlap = (axis) => (first.size[axis] + second.size[axis]) / 2 + 2 - Math.abs(gap(axis));
  const axis = overlap(0) < overlap(1) ? 0 : 1;
  const push = Math.max(overlap(axis), 0) * (gap(axis) < 0 ? -0.55 : 0.55);
  first.centre[axis] += push;
  second.centre[axis] -= push;
  return Math.abs(push);
}

function part(boxes, room) {
  for (let round = 0, moved = Infinity; round < 150 && moved > 0.5; round++) {
    moved = 0;
    for (let at = 0; at < boxes.length; at++) {
      for (let other = 0; other < at; other++) moved += partPair(boxes[at], boxes[other]);
    }
    for (const { centre, size } of boxes) {
      for (const axis of [0, 1]) {
        centre[axis] = Math.max(Math.min(centre[axis], room[axis] - size[axis] / 2), size[axis] / 2);
      }
    }
  }
}

function showMap(terms, ranked) {
  const map = byId("map");
  const room = [map.clientWidth, map.clientHeight];
  const asked = [...new Set(terms.map(({ row }) => row))].slice(0, NEIGHBOURS);
  const count = Math.max(NEIGHBOURS, Math.round(room[0] / (titles.length ? 36 : 18)));
  const rows = [...asked, ...ranked.slice(0, count).map(({ row }) => row)];
  const labels = rows.map((row, at) => {
    const kind = at < asked.length ? "asked" : at < asked.length + NEIGHBOURS ? "near" : "";
    return filled(wordLink(words[row]), { class: kind, tabindex: -1, title: nameOf(row), dir: "auto" }, []);
  });
  map.classList.toggle("titled", titles.length > 0);
  map.replaceChildren(...labels);
  const points = flattened(rows);
  const scales = [0, 1].map((axis) =>
    scale(
      points.map((point) => point[axis]),
      0.08 * room[axis],
      0.92 * room[axis],
    ),
  );
  const boxes = labels.map((label, at) => ({
    centre: points[at].map((value, axis) => scales[axis](value)),
    size: [label.offsetWidth, label.offsetHeight],
  }));
  part(boxes, room);
  boxes.forEach(({ centre, size }, at) => {
    labels[at].style.left = `${centre[0] - size[0] / 2}px`;
    labels[at].style.top = `${centre[1] - size[1] / 2}px`;
  });
}

// ---- Over time

/** The function that takes the span of some values to that of two places. */
function scale(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
}

/** Round numbers that span some values. */
function roundNumbers(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || 1) / 5;
  const step = [1, 2, 5, 10].map((times) => times * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** Each line has a [value, low, high] for each period, or null, where it breaks. */
function drawChart(chart, { periods, ticks }, lines) {
  const { width, height } = chart.getBoundingClientRect();
  const levels = roundNumbers([0, ...lines.flatMap(({ values }) => values.flat()).filter((value) => value !== null)]);
  const left = 8 + 7 * Math.max(5, ...levels.map((level) => figure(level).length));
  const places = periods.map((period) => period.x);
  const x = scale(places, left + 24, width - 24);
  const y = scale(levels, height - 26, 12);
  for (const level of levels) {
    chart.append(shape("line", { x1: left, x2: width, y1: y(level), y2: y(level) }));
    chart.append(shape("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, figure(level)));
  }
  let free = -Infinity;
  for (const [place, name] of ticks.length
    ? ticks
    : roundNumbers(places).map((year) => [year, `${+year.toFixed(2)}`])) {
    const half = 4 * name.length;
    if (x(place) < left || x(place) - half < free || x(place) + half > width) continue;
    chart.append(shape("text", { x: x(place), y: height - 6, "text-anchor": "middle" }, name));
    free = x(place) + half + 8;
  }
  for (const { kind, values } of lines) {
    const runs = [[]];
    values.forEach((value, at) => (value ? runs.at(-1).push(at) : runs.push([])));
    const through = (run, which) => run.map((at) => [x(periods[at].x), y(values[at][which] ?? values[at][0])]);
    for (const run of runs) {
      const band = shape("polygon", { points: [...through(run, 1), ...through(run, 2).reverse()].join(" ") });
      const dots = through(run, 0).map(([cx, cy], at) => {
        const { label, doubtful } = periods[run[at]];
        const hint = shape("title", {}, `${label}: ${withInterval(values[run[at]])}`);
        return shape("circle", { cx, cy, r: 3.5, class: doubtful ? "doubtful" : "" }, hint);
      });
      chart.append(
        shape("g", { class: kind }, band, shape("polyline", { points: through(run, 0).join(" ") }), ...dots),
      );
    }
  }
}

function withInterval(figures, format) {
  if (!figures) return "";
  const [value, low, high] = figures.map((each) => (each === null ? null : figure(each, format)));
  return low === null ? value : `${value} (${low} to ${high})`;
}

function fillTable(id, headings, rows) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = rows.map(([label, ...cells]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, label),
      ...cells.map((cell) => element("td", {}, ...[cell].flat())),
    ),
  );
  byId(id).replaceChildren(head, ...body);
}

function showCourse(course) {
  const { summary, anchors, periods } = course;
  byId("periods").hidden = !anchors.length;
  const curves = anchors.map((_, at) => ({ kind: `line-${at}`, values: periods.map(({ near }) => near[at]) }));
  const keys = anchors.map((word, at) => filled(link(word, named(termsOf(word))), { class: `line-${at}` }, []));
  const charts = [
    { caption: ["Meaning: its similarity to", ...keys], lines: curves },
    {
      caption: ["Frequency: uses per million"],
      lines: [{ kind: "line-rate", values: periods.map(({ rate }) => rate) }],
    },
  ].filter(({ lines }) => lines.length);
  const frames = charts.map(() => shape("svg", { role: "img", "aria-label": "A chart of the figures below" }));
  const captions = charts.map(({ caption }) => element("figcaption", {}, ...caption));
  byId("charts").replaceChildren(...frames.map((frame, at) => element("figure", {}, captions[at], frame)));
  frames.forEach((frame, at) => drawChart(frame, course, charts[at].lines));
  byId("verdict").textContent = summary;

  const usedLike = ({ similar }) =>
    similar.length ? similar.map(wordLink) : element("span", { class: "quiet" }, "too few uses");
  fillTable(
    "periods",
    ["Period", "Used like"],
    periods.map((period) => [period.label, usedLike(period)]),
  );
  fillTable(
    "figures",
    ["Period", "Uses", "Per million", ...anchors.map((word) => `Similarity to ${named(termsOf(word))}`)],
    periods.map(({ label, uses, rate, near }) => [
      label,
      figure(uses),
      withInterval(rate),
      ...near.map((each) => withInterval(each, hundredths)),
    ]),
  );
}

function showPassages(quoted) {
  const items = quoted.map(({ source, text: [before, match, after] }) => {
    const text = element("p", { dir: "auto" }, before, element("mark", {}, match), after);
    return element("li", {}, element("span", { class: "quiet" }, isolated(source)), text);
  });
  byId("passages").replaceChildren(...items);
}

// ---- The page

const currentQuery = () => new URLSearchParams(location.hash.slice(1)).get("q")?.slice(0, 500) || examples[0];

function offerOthers(terms, unknown) {
  const rows = [...new Set([...spelledLike(unknown.text).slice(0, 4), ...completions(unknown.text)])].slice(
    0,
    SUGGESTIONS,
  );
  const mended = (row) => written(terms, (term) => (term === unknown ? words[row] : term.text));
  const pieces = unknown.text.split(/[\s-]+/);
  const sums = pieces.length > 1 && pieces.every((piece) => find(piece) !== undefined) ? [pieces.join(" + ")] : [];
  const offers = [...sums, ...rows.map(mended)].map(queryLink);
  byId("remark").replaceChildren("“", isolated(unknown.text), `” is not here. ${lacking}`);
  if (offers.length) byId("suggestions").append(element("span", { class: "quiet" }, "Perhaps"), ...offers);
}

function show() {
  const query = currentQuery();
  const terms = termsOf(query);
  const unknown = terms.find(({ row }) => row === undefined);
  const ranked = unknown ? [] : ranking(terms);
  const row = terms.length === 1 && terms[0].sign > 0 ? terms[0].row : undefined;
  document.title = `${named(terms)} · ${pageTitle}`;
  byId("asked").textContent = named(terms);
  byId("suggestions").replaceChildren();
  byId("answer").hidden = !ranked.length;
  if (unknown) return offerOthers(terms, unknown);
  const facts = [
    titles[row] && words[row],
    counts[row] && `${figure(counts[row])} ${counts[row] > 1 ? "uses" : "use"}`,
  ];
  byId("remark").textContent = ranked.length
    ? facts.filter(Boolean).join(" · ")
    : "That points nowhere, so it has no neighbours.";
  if (!ranked.length) return;
  byId("time").hidden = !courses[row];
  byId("text").hidden = !passages[row]?.length;
  showNeighbours(ranked);
  showMap(terms, ranked);
  if (courses[row]) showCourse(courses[row]);
  if (passages[row]) showPassages(passages[row]);
}

const box = byId("query");

function followAddress() {
  const wasInAnswer = document.querySelector("main").contains(document.activeElement);
  const row = exactRows.get(currentQuery());
  box.value = row === undefined ? currentQuery() : typable(row);
  show();
  if (wasInAnswer) byId("heading").focus(); // the link that had the focus is gone
}

document.forms[0].addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value.trim()) location.hash = addressOf(box.value);
  if (matchMedia("(pointer: coarse)").matches)
    box.blur(); // or a phone's keyboard would hide the answer
  else box.select();
});
box.addEventListener("input", () => {
  const last = termsOf(box.value).at(-1)?.text ?? "";
  const start = box.value.slice(0, box.value.lastIndexOf(last));
  const rows = last ? completions(last) : [];
  byId("completions").replaceChildren(...rows.map((row) => element("option", { value: start + typable(row) })));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  box.focus();
  box.select();
});
let shownWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== shownWidth) show();
  shownWidth = innerWidth;
});
addEventListener("hashchange", followAddress);
byId("examples").append(...examples.map(queryLink));
followAddress();
