// The panel of boxes. The table lives in the browser's storage until it is downloaded.

import { button, create, download, element, find, report } from "./dom.js";
import { elapsed } from "./scale.js";
import { boxesOf, emptyTable, formatTable, parseTable, withBox, withFile, withLabel, withoutBox } from "./table.js";
import { address, recording, update, view } from "./view.js";

/** @typedef {import("./table.js").Table} Table */
/** @typedef {import("./table.js").Box & {index: number}} Box The index is its recording's in the list, or −1. */

const mostBytes = 64 << 20;
const listed = 50;
const input = find("#label", HTMLInputElement);

let table = emptyTable();
let unsaved = false;
/** @type {Table[]} */
const earlier = [];
/** In the order of the files, and then of time. @type {Box[]} */
let boxes = [];
let pickedRow = -1;
/** @type {string[]} */
let files = [];
/** @type {(mode: IDBTransactionMode) => IDBObjectStore} */
let store;
let key = "";
let changed = () => {};

export const boxesInFile = () => boxes.filter((box) => box.index === view.file);
export const picked = () => boxes.find((box) => box.row === pickedRow && box.index === view.file);

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const outcome = (request) =>
	new Promise((resolve, reject) => {
		request.onsuccess = () => resolve(request.result);
		request.onerror = () => reject(new Error(`The browser cannot keep the boxes (${request.error?.message}). Download them before you leave.`));
	});

/**
 * Restores the table of a set of recordings.
 * @param {string} id
 * @param {string[]} names
 * @param {() => void} listener called when the boxes change
 */
export async function openLabels(id, names, listener) {
	[key, files, changed] = [id, names, listener];
	const opening = indexedDB.open("spectro");
	opening.onupgradeneeded = () => opening.result.createObjectStore("tables");
	const database = await outcome(opening);
	store = (mode) => database.transaction("tables", mode).objectStore("tables");
	await restore();
}

/** Other tabs on the same recordings follow, so that none saves an old table over a newer one. */
const tabs = new BroadcastChannel("tables");
tabs.onmessage = () => restore().catch(report);

async function restore() {
	/** @type {{table: Table, unsaved: boolean} | undefined} */
	const kept = await outcome(store("readonly").get(key));
	({ table, unsaved } = kept ?? { table, unsaved });
	earlier.length = 0;
	locate();
}

/**
 * @param {Table} next
 * @param {boolean} [edited]
 */
function change(next, edited = true) {
	[table, unsaved] = [next, edited];
	locate();
	outcome(store("readwrite").put({ table, unsaved }, key)).then(() => tabs.postMessage(key), report);
}

/** @param {Table} next */
function edit(next) {
	earlier.splice(0, earlier.push(table) - 100);
	change(next);
}

/** Finds each box's recording: the one whose path ends in the most of the same folders. */
function locate() {
	const endings = (/** @type {string} */ path) => path.normalize().split(/[\\/]/).map((_, i, parts) => parts.slice(i).join("/"));
	/** @type {Map<string, number>} */
	const byEnding = new Map();
	for (const [i, name] of files.entries()) for (const ending of endings(name)) byEnding.set(ending, byEnding.has(ending) ? -1 : i);
	for (const [i, name] of files.entries()) byEnding.set(endings(name)[0], i);
	const index = (/** @type {string} */ file) => (file ? (byEnding.get(endings(file).find((e) => byEnding.has(e)) ?? "") ?? -1) : 0);
	boxes = boxesOf(table).map((box) => ({ ...box, index: index(box.file) })).sort((a, b) => a.index - b.index || a.start - b.start);
	showLabels();
	changed();
}

export function showLabels() {
	const here = boxesInFile();
	const current = picked();
	const [elsewhere, lost] = [boxes.filter((box) => box.index >= 0).length - here.length, boxes.filter((box) => box.index < 0).length];
	element("box-count").textContent = [
		here.length > 0 && (current ? `${here.indexOf(current) + 1} of ${here.length}` : here.length),
		elsewhere > 0 && `${elsewhere} in other files`,
		lost > 0 && `${lost} in files not open here`,
	].filter(Boolean).join(", ");
	element("box").hidden = !current;
	element("unsaved").hidden = !unsaved;
	button("undo").hidden = earlier.length === 0;
	button("download").disabled = boxes.length === 0 && !unsaved;
	button("previous").disabled = button("next").disabled = boxes.length === lost;
	if (document.activeElement !== input) input.value = current?.label ?? "";
	const first = Math.max((current ? here.indexOf(current) : 0) - 5, 0);
	element("boxes").replaceChildren(
		...here.slice(first, first + listed).map((box) => {
			const choice = create("button", { tabIndex: -1, textContent: `${elapsed(box.start, 2)}   ${box.label}` });
			choice.ariaCurrent = String(box === current);
			choice.addEventListener("click", () => visit(box));
			return create("li", {}, choice);
		}),
	);
}

/**
 * Selects a box, and brings it into view if it is not plain to see.
 * @param {Box} box
 */
function visit(box) {
	pickedRow = box.row;
	const length = Math.max(box.end - box.start, 1e-3);
	const selection = { start: box.start, end: box.start + length, low: Math.max(box.low, -1e15), high: Math.min(box.high, 1e15) };
	const span = view.end - view.start;
	const width = span > length && span < 50 * length ? span : 8 * length;
	const times = width === span && box.start >= view.start && box.end <= view.end ? {} : { start: box.start - (width - length) / 2, end: box.end + (width - length) / 2 };
	const band = box.low >= view.low && box.high <= view.high ? {} : { low: -Infinity, high: Infinity };
	if (box.index === view.file) update({ ...times, ...band, selection });
	else location.hash = address({ ...view, file: box.index, start: box.start - 3.5 * length, end: box.end + 3.5 * length, low: -Infinity, high: Infinity, selection });
	input.value = box.label;
	showLabels();
}

/** @param {1 | -1} direction */
export function step(direction) {
	const known = boxes.filter((box) => box.index >= 0);
	const current = picked();
	const after = known.findIndex((box) => box.index > view.file || (box.index === view.file && box.start >= view.start));
	const at = current ? known.indexOf(current) + direction : Math.max(after, 0) + Math.min(direction, 0);
	const next = known.at(at % known.length);
	if (next) visit(next);
}

/**
 * Picks the shortest box at a point, and reports whether there is one.
 * @param {number} time
 * @param {number} frequency
 * @param {number} reach in seconds
 */
export function pickAt(time, frequency, reach) {
	const [box] = boxesInFile()
		.filter((b) => time >= b.start - reach && time <= b.end + reach && frequency >= b.low && frequency <= b.high)
		.sort((a, b) => a.end - a.start - (b.end - b.start));
	pickedRow = box?.row ?? -1;
	if (box) update({ selection: { start: box.start, end: box.end, low: box.low, high: box.high } });
	showLabels();
	return !!box;
}

export function addBox() {
	if (!view.selection || !recording) return;
	pickedRow = table.rows.length;
	edit(withBox(table, view.selection, files[view.file], Math.max(view.channel, 1), boxesInFile()[0]));
	editLabel();
}

export function editLabel() {
	if (picked()) input.select();
}

export function deleteBox() {
	const box = picked();
	if (!box) return;
	pickedRow = -1;
	edit(withoutBox(table, box.row));
	update({ selection: null });
}

export function undo() {
	const before = earlier.pop();
	pickedRow = -1;
	if (before) change(before);
}

/** @param {File | undefined} file */
export async function loadTable(file) {
	if (!file) return;
	if (file.size > mostBytes) throw new Error(`${file.name} is larger than the ${mostBytes >> 20} MiB that a table may have.`);
	let loaded = parseTable(file.name, new Uint8Array(await file.arrayBuffer()));
	if (files.length > 1) loaded = withFile(loaded, files[view.file]);
	if (unsaved && !confirm("Replace the boxes that you have not downloaded?")) return;
	pickedRow = -1;
	earlier.length = 0;
	element("error").hidden = true;
	change(loaded, false);
}

export function downloadTable() {
	download(new Blob([formatTable(table)], { type: "application/octet-stream" }), table.name);
	change(table, false);
}

let typing = false;
input.addEventListener("focus", () => {
	typing = false;
});
input.addEventListener("input", () => {
	const box = picked();
	// Each letter is kept, and the whole label is one step to undo.
	if (box) (typing ? change : edit)(withLabel(table, box.row, input.value));
	typing = true;
});
