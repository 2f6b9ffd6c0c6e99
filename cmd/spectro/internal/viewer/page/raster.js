// Turns tiles into pixels. As in the command's pictures, a pixel shows the greatest
// level that it covers, and one between two bins is interpolated.

import { clamp, warps } from "./scale.js";
import { byPreference, tileColumns, unitsPerDecibel } from "./tiles.js";
import { view } from "./view.js";

/** @typedef {import("./tiles.js").Layer} Layer */

/**
 * @typedef {object} Raster
 * @property {number} width
 * @property {number} height
 * @property {Int16Array} levels column by column, from the lowest frequency
 * @property {Float32Array} low the least sample of each column, or NaN while it is unknown
 * @property {Float32Array} high
 */

/** The level of a pixel that no tile covers yet. */
const unknown = -32768;

/** A finer layer stands in only if it has no more columns to a pixel than this. */
const mostColumns = 16;

/**
 * Returns, for each row of pixels, its first and last row of a layer and, if it
 * holds none, how far it lies from the first towards the next.
 * @param {Layer} layer
 * @param {number} height
 */
function rowMap(layer, height) {
	const { to, from } = warps[view.axis];
	const edge = (/** @type {number} */ y) => (from(to(view.low) + ((to(view.high) - to(view.low)) * y) / height) - layer.firstHz) / layer.stepHz;
	const map = { first: new Int32Array(height), last: new Int32Array(height), way: new Float32Array(height) };
	for (let y = 0, below = edge(0) - 1e-6; y < height; y++) {
		const above = edge(y + 1) + (y === height - 1 ? 1e-6 : 0);
		const [first, last] = [Math.max(Math.ceil(below), 0), Math.min(Math.ceil(above), layer.rows) - 1];
		const middle = clamp((below + above) / 2, 0, layer.rows - 1);
		if (first <= last) [map.first[y], map.last[y]] = [first, last];
		else if (above < -1 || below > layer.rows) map.first[y] = -1;
		else [map.first[y], map.last[y], map.way[y]] = [Math.floor(middle), Math.floor(middle), middle % 1];
		below = above;
	}
	return map;
}

/**
 * @param {number} width
 * @param {number} height
 * @param {number} rate
 * @param {number} duration
 * @returns {Raster}
 */
export function rasterize(width, height, rate, duration) {
	const raster = {
		width, height, levels: new Int16Array(width * height).fill(unknown),
		low: new Float32Array(width).fill(NaN), high: new Float32Array(width).fill(NaN),
	};
	for (const layer of byPreference()) {
		const perPixel = ((view.end - view.start) * rate) / layer.step / width;
		if (perPixel > mostColumns || !raster.low.includes(NaN)) continue;
		const origin = (view.start * rate) / layer.step;
		const final = Math.floor((Math.round(duration * rate) - 1) / layer.step);
		const map = rowMap(layer, height);
		const pooled = new Int16Array(layer.rows + 1);
		for (let x = 0; x < width; x++) {
			if (!Number.isNaN(raster.low[x])) continue;
			// The columns whose centres the pixel holds or, failing that, the one at its own centre.
			let [first, last] = [Math.round(origin + x * perPixel), Math.round(origin + (x + 1) * perPixel) - 1];
			if (first > last) first = last = Math.floor(origin + (x + 0.5) * perPixel);
			const envelope = pool(pooled, layer, Math.min(first, final), x === width - 1 && view.end >= duration ? final : Math.min(last, final));
			if (!envelope) continue;
			[raster.low[x], raster.high[x]] = envelope;
			spread(raster.levels.subarray(x * height, (x + 1) * height), pooled, map);
		}
	}
	return raster;
}

/**
 * Sets levels to the greatest of some columns, and returns their envelope, or
 * null if one of them has not arrived.
 * @param {Int16Array} levels
 * @param {Layer} layer
 * @param {number} first
 * @param {number} last
 */
function pool(levels, layer, first, last) {
	let [low, high] = [Infinity, -Infinity];
	for (let column = first; column <= last; column++) {
		const tile = layer.tiles.get(Math.floor(column / tileColumns));
		if (!tile) return null;
		const at = column % tileColumns;
		const next = tile.levels.subarray(at * layer.rows, (at + 1) * layer.rows);
		if (column === first) levels.set(next);
		else for (let row = 0; row < next.length; row++) levels[row] = Math.max(levels[row], next[row]);
		[low, high] = [Math.min(low, tile.low[at]), Math.max(high, tile.high[at])];
	}
	return [low, high];
}

/**
 * @param {Int16Array} pixels
 * @param {Int16Array} rows
 * @param {ReturnType<typeof rowMap>} map
 */
function spread(pixels, rows, { first, last, way }) {
	for (let y = 0; y < pixels.length; y++) {
		let row = first[y];
		if (row < 0) continue;
		let level = rows[row] + way[y] * (rows[row + 1] - rows[row]);
		while (row < last[y]) level = Math.max(level, rows[++row]);
		pixels[y] = level;
	}
}

/**
 * Colours a raster. Pixels that are not known yet stay clear.
 * @param {Raster} raster
 * @param {Uint32Array} colors from the lowest level to the highest
 * @param {number} top the level of the last colour
 */
export function paint({ width, height, levels }, colors, top) {
	const table = new Uint32Array(65536);
	for (const [i, color] of colors.entries()) {
		const from = (/** @type {number} */ n) => clamp(Math.ceil((top - view.range * (1 - n / colors.length)) * unitsPerDecibel) - unknown, 1, table.length);
		table.fill(color, i === 0 ? 1 : from(i), i === colors.length - 1 ? table.length : from(i + 1));
	}
	const image = new ImageData(width, height);
	const pixels = new Uint32Array(image.data.buffer);
	for (let x = 0, from = 0; x < width; x++) {
		for (let at = (height - 1) * width + x; at >= 0; at -= width) pixels[at] = table[levels[from++] - unknown];
	}
	return image;
}

/**
 * Returns the level at a share of the width and of the height, or NaN.
 * @param {Raster} raster
 * @param {number} x
 * @param {number} y
 */
export function levelAt({ width, height, levels }, x, y) {
	const level = levels[clamp(Math.floor(x * width), 0, width - 1) * height + clamp(Math.floor(y * height), 0, height - 1)];
	return level === unknown ? NaN : level / unitsPerDecibel;
}

/**
 * Returns the greatest level, rounded up to a multiple of 5. Silence belongs at the foot of the bar.
 * @param {Raster} raster
 */
export function loudest({ levels }) {
	let [least, most] = [32767, unknown];
	for (let i = 0; i < levels.length; i++) {
		if (levels[i] > most) most = levels[i];
		if (levels[i] < least && levels[i] !== unknown) least = levels[i];
	}
	return most <= least ? 0 : 5 * Math.ceil((most / unitsPerDecibel - 0.05) / 5);
}
