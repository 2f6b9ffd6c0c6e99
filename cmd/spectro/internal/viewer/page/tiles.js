// Fetches the tiles in view, drops those that have scrolled away, and keeps a bounded number.

import { get } from "./api.js";
import { report } from "./dom.js";
import { query, recording, view } from "./view.js";

/** The columns of a tile, and the units of a level in a decibel. */
export const tileColumns = 128;
export const unitsPerDecibel = 32;

/** @typedef {{low: Float32Array, high: Float32Array, levels: Int16Array}} Tile */

/**
 * A layer is the recording at one resolution.
 * @typedef {object} Plan
 * @property {import("./api.js").Query} query what names its tiles
 * @property {number} step the samples in a column
 * @property {number} rows
 * @property {number} firstHz the centre of the lowest row
 * @property {number} stepHz
 * @property {string} caption
 */

/** @typedef {Plan & {tiles: Map<number, Tile>}} Layer */

const mostBytes = 192 << 20;
const mostRequests = 4;

/** Layers by their query, the latest used last. @type {Map<string, Layer>} */
const layers = new Map();
/** @type {Map<string, AbortController>} */
const requests = new Map();

/** The layer that suits the view. @type {Layer | null} */
export let current = null;

let source = "";
let planned = "";
let wanted = "";
let planning = false;
let failed = false;
let width = 1;
let listener = () => {};
let gathering = 0;

/** @param {() => void} draw */
export function onArrival(draw) {
	listener = draw;
}

/** Gathers tiles until the view is sharp or a moment has passed, since drawing competes with the server for the processors. */
function arrived() {
	const tell = () => {
		clearTimeout(gathering);
		gathering = 0;
		listener();
	};
	if (progress() === 1) tell();
	else gathering ||= setTimeout(tell, 150);
}

/** Returns the layers that can stand in for each other, the most suitable first. */
export function byPreference() {
	const distance = (/** @type {Layer} */ layer) => (layer === current || !current ? -1 : Math.abs(Math.log2(layer.step / current.step)));
	return [...layers.values()].reverse().sort((a, b) => distance(a) - distance(b));
}

/**
 * Returns the first and the last tile of a layer that are in view.
 * @param {Layer} layer
 */
function inView(layer) {
	const { rate = 1, duration = 0 } = recording ?? {};
	const index = (/** @type {number} */ sample) => Math.floor(sample / layer.step / tileColumns);
	return [index(view.start * rate), index(Math.min(view.end * rate, Math.round(duration * rate) - 1))];
}

/** Returns the share of the view that is sharp. */
export function progress() {
	if (!current || planned !== wanted) return 0;
	const [first, last] = inView(current);
	return [...current.tiles.keys()].filter((i) => i >= first && i <= last).length / (last - first + 1);
}

/** Lets requests be made again after one has failed. */
export function retry() {
	failed = false;
}

/**
 * Asks for what the view lacks.
 * @param {number} columns the width of the view in pixels
 */
export function request(columns = width) {
	width = columns;
	const now = recording ? `${view.file} ${view.channel}` : "";
	if (now !== source) {
		[source, current, planned, failed] = [now, null, "", false];
		layers.clear();
	}
	wanted = [source, view.nfft, view.axis, view.low, view.high, (view.end - view.start).toPrecision(6), width].join();
	if (recording && planned !== wanted && !planning && !failed) plan(wanted).catch(fail);
	fetchTiles();
}

/** @param {unknown} error */
function fail(error) {
	if (error instanceof DOMException && error.name === "AbortError") return;
	failed = true;
	report(error);
}

/** @param {string} purpose */
async function plan(purpose) {
	planning = true;
	const asked = source;
	try {
		/** @type {Plan} */
		const answer = await (await get("layer", { ...query(view), width })).json();
		if (asked === source) {
			const key = JSON.stringify(answer.query);
			current = layers.get(key) ?? { ...answer, tiles: new Map() };
			layers.delete(key);
			layers.set(key, current);
			planned = purpose;
		}
	} finally {
		planning = false;
	}
	request();
	arrived();
}

function fetchTiles() {
	const layer = current;
	/** @type {Map<string, number>} */
	const missing = new Map();
	if (layer) {
		const [first, last] = inView(layer);
		const final = Math.floor((Math.round((recording?.duration ?? 0) * (recording?.rate ?? 0)) - 1) / layer.step / tileColumns);
		// A layer that was planned for a closer view would take too many.
		const indices = Array.from({ length: last - first > (4 * width) / tileColumns + 2 ? 0 : last - first + 1 }, (_, i) => first + i);
		for (const index of indices.length ? [...indices, last + 1, first - 1] : []) {
			if (index >= 0 && index <= final && !layer.tiles.has(index)) missing.set(`${JSON.stringify(layer.query)} ${index}`, index);
		}
	}
	for (const [key, controller] of requests) {
		if (!missing.has(key)) {
			controller.abort();
			requests.delete(key);
		}
	}
	for (const [key, index] of missing) {
		if (layer && !failed && requests.size < mostRequests && !requests.has(key)) fetchTile(layer, index, key).catch(fail);
	}
}

/**
 * @param {Layer} layer
 * @param {number} index
 * @param {string} key
 */
async function fetchTile(layer, index, key) {
	const controller = new AbortController();
	requests.set(key, controller);
	try {
		const data = await (await get("tile", { ...layer.query, index }, controller.signal)).arrayBuffer();
		layer.tiles.set(index, {
			low: new Float32Array(data, 0, tileColumns),
			high: new Float32Array(data, 4 * tileColumns, tileColumns),
			levels: new Int16Array(data, 8 * tileColumns),
		});
	} finally {
		if (requests.get(key) === controller) requests.delete(key);
	}
	evict();
	fetchTiles();
	const [first, last] = inView(layer);
	if (index >= first && index <= last) arrived();
}

/** Forgets the oldest tiles, but none that is in view. */
function evict() {
	const size = (/** @type {Layer} */ layer) => 2 * layer.rows * tileColumns;
	let bytes = [...layers.values()].reduce((sum, layer) => sum + layer.tiles.size * size(layer), 0);
	for (const [key, layer] of layers) {
		const [first, last] = inView(layer);
		for (const index of layer.tiles.keys()) {
			if (bytes <= mostBytes) break;
			if (layer === current && index >= first - 1 && index <= last + 1) continue;
			layer.tiles.delete(index);
			bytes -= size(layer);
		}
		if (layer.tiles.size === 0 && layer !== current) layers.delete(key);
	}
}
