// Draws the waveform, the spectrogram and their axes, and over them the boxes, selection and cursor.

import { get, latest } from "./api.js";
import { drawTicks, outline } from "./axes.js";
import { blank, element, find, report, shade } from "./dom.js";
import { boxesInFile, picked } from "./labels.js";
import { cursor } from "./player.js";
import { levelAt, loudest, paint, rasterize } from "./raster.js";
import { dateAndTime, decimals, elapsed, frequencyAxis, hertz, linearTicks, number, timeAxis, warps } from "./scale.js";
import * as tiles from "./tiles.js";
import { recording, update, view } from "./view.js";

/** @typedef {import("./axes.js").Rect} Rect */
/** @typedef {import("./api.js").Recording} Recording */
/** @typedef {import("./raster.js").Raster} Raster */

export const canvas = find("#plot", HTMLCanvasElement);
const cells = new OffscreenCanvas(1, 1);

let colors = new Uint32Array(1);
let colorsFor = "";
const colorsSignal = latest();
/** @type {Raster | null} */
let raster = null;
let [stale, scheduled] = [true, false];

/** Returns the parts of the canvas. */
export function layout() {
	const { clientWidth: width, clientHeight: height } = canvas;
	const x = Math.abs(view.high) > 1e3 * (view.high - view.low) ? 92 : 64;
	const wave = { x, y: 22, width: Math.max(width - x - 70, 1), height: Math.round(Math.min(height / 7, 110)) };
	const y = wave.y + wave.height + 14;
	const panel = { ...wave, y, height: Math.max(height - y - 58, 1) };
	return { wave, panel, bar: { ...panel, x: x + wave.width + 14, width: 12 }, strip: { ...wave, y: height - 12, height: 8 } };
}

/** @param {number} t */
export const timeShare = (t) => (t - view.start) / (view.end - view.start);

/** @param {number} f */
export function bandShare(f) {
	const { to } = warps[view.axis];
	return (to(view.axis === "log" ? Math.max(f, view.low / 2) : f) - to(view.low)) / (to(view.high) - to(view.low));
}

/**
 * Returns the time and the frequency at shares of the panel's width and height.
 * @param {number} x
 * @param {number} y
 */
export function pointAt(x, y) {
	const { to, from } = warps[view.axis];
	return { time: view.start + x * (view.end - view.start), frequency: from(to(view.low) + y * (to(view.high) - to(view.low))) };
}

/** Draws the next frame, with the same cells. */
export function redraw() {
	if (scheduled) return;
	scheduled = true;
	requestAnimationFrame(() => {
		scheduled = false;
		if (recording && canvas.clientWidth > 0) draw(recording);
	});
}

/** Draws the next frame from the tiles, and asks for those that are missing. */
export function refresh() {
	stale = true;
	tiles.request(pixels(layout().panel.width));
	canvas.ariaBusy = "true";
	loadColors().catch(report);
	redraw();
}

/** Sets the top of the colour bar to the loudest level in view. */
export const fitColors = () => raster && update({ max: loudest(raster) });

/** @param {number} length */
const pixels = (length) => Math.min(Math.round(length * Math.min(devicePixelRatio, 2)), 8192);

async function loadColors() {
	const query = { colormap: view.colormap, theme: document.documentElement.dataset.theme ?? "light" };
	if (JSON.stringify(query) === colorsFor) return;
	colorsFor = JSON.stringify(query);
	colors = new Uint32Array(await (await get("colors", query, colorsSignal())).arrayBuffer());
	refresh();
}

let top = 0;

/** @param {Recording} r */
function draw(r) {
	const { wave, panel, bar, strip } = layout();
	const done = tiles.progress();
	if (stale || !raster) {
		stale = false;
		raster = rasterize(pixels(panel.width), pixels(panel.height), r.rate, r.duration);
		top = Number.isNaN(view.max) ? loudest(raster) : view.max;
		Object.assign(cells, { width: raster.width, height: raster.height });
		cells.getContext("2d")?.putImageData(paint(raster, colors, top), 0, 0);
	}
	const g = blank(canvas);
	g.fillStyle = shade("panel");
	for (const { x, y, width, height } of [wave, panel, strip]) g.fillRect(x, y, width, height);
	g.drawImage(cells, panel.x, panel.y, panel.width, panel.height);
	drawWave(g, wave, raster, r);
	drawAxes(g, panel, r);
	drawBar(g, bar, r);
	g.fillStyle = shade("muted");
	g.fillRect(strip.x + (view.start / r.duration) * (strip.width - 3), strip.y, ((view.end - view.start) / r.duration) * (strip.width - 3) + 3, strip.height);
	g.textAlign = "left";
	const caption = tiles.current?.caption ?? "";
	g.fillText(wave.width < 420 ? caption.split(" · ")[0] : caption, wave.x, 11);
	drawMarks(g, wave, panel);
	readOut();

	element("status").textContent = done < 1 ? `Computing ${Math.floor(100 * done)}%` : "";
	canvas.ariaBusy = String(done < 1 || colors.length === 1);
	if (done === 1 && Number.isNaN(view.max)) update({ max: top }, false);
}

/**
 * @param {CanvasRenderingContext2D} g
 * @param {Rect} rect
 * @param {Raster} from
 * @param {Recording} r
 */
function drawWave(g, rect, { width, low, high }, r) {
	const peak = r.fullScale * ([...low, ...high].reduce((most, v) => (Math.abs(v) > most && Number.isFinite(v) ? Math.abs(v) : most), 0) || 1);
	const decade = 10 ** Math.floor(Math.log10(peak));
	const swing = decade * ([1, 2, 5].find((d) => d * decade >= peak) ?? 10);
	const y = (/** @type {number} */ v) => rect.y + ((1 - (v * r.fullScale) / swing) * rect.height) / 2;
	g.save();
	g.beginPath();
	g.rect(rect.x, rect.y, rect.width, rect.height);
	g.clip();
	g.fillStyle = g.strokeStyle = shade("accent");
	const layer = tiles.current;
	const gap = rect.width / ((view.end - view.start) * r.rate);
	g.beginPath();
	if (layer?.step === 1 && gap > 1) {
		for (let i = Math.floor(view.start * r.rate); i <= view.end * r.rate + 1 && i < Math.round(r.duration * r.rate); i++) {
			const sample = layer.tiles.get(Math.floor(i / tiles.tileColumns))?.low[i % tiles.tileColumns] ?? NaN;
			const x = rect.x + timeShare(i / r.rate) * rect.width;
			g.lineTo(x, y(sample));
			if (gap > 6) g.fillRect(x - 1.5, y(sample) - 1.5, 3, 3);
		}
		g.stroke();
	} else {
		for (let x = 0; x < width; x++) {
			// Each column reaches to its neighbour, so that a steep slope has no gaps.
			const [least, most] = [Math.min(low[x], high[x - 1] ?? low[x]), Math.max(high[x], low[x - 1] ?? high[x])];
			g.rect(rect.x + (x * rect.width) / width, y(most) - 0.5, rect.width / width, y(least) - y(most) + 1);
		}
		g.fill();
	}
	g.restore();
	outline(g, rect);
	const ticks = [-swing, 0, swing].map((value) => ({ value, label: String(Number(value.toPrecision(1))).replace("-", "−") }));
	drawTicks(g, rect, "left", ticks, (v) => (v / swing + 1) / 2);
}

/**
 * @param {CanvasRenderingContext2D} g
 * @param {Rect} panel
 * @param {Recording} r
 */
function drawAxes(g, panel, r) {
	const labelWidth = 80 + 7 * decimals((view.end - view.start) / 10);
	const times = timeAxis(view.start, view.end, panel.width / labelWidth, view.time === "clock" ? r.clock : null);
	const frequencies = frequencyAxis(view.low, view.high, panel.height / 34, warps[view.axis]);
	outline(g, panel);
	drawTicks(g, panel, "left", frequencies.ticks, bandShare);
	drawTicks(g, panel, "bottom", times.ticks, timeShare);
	g.fillStyle = shade("ink");
	g.fillText(times.title, panel.x + panel.width / 2, panel.y + panel.height + 34);
	g.save();
	g.translate(13, panel.y + panel.height / 2);
	g.rotate(-Math.PI / 2);
	g.fillText(frequencies.title, 0, 0);
	g.restore();
}

/**
 * @param {CanvasRenderingContext2D} g
 * @param {Rect} bar
 * @param {Recording} r
 */
function drawBar(g, bar, r) {
	const ramp = new OffscreenCanvas(1, colors.length);
	ramp.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(colors.toReversed().buffer), 1), 0, 0);
	g.drawImage(ramp, bar.x, bar.y, bar.width, bar.height);
	outline(g, bar);
	const ticks = linearTicks(top - view.range, top, Math.min(bar.height / 34, 12)).filter((tick) => tick.label);
	drawTicks(g, bar, "right", ticks, (level) => 1 + (level - top) / view.range);
	g.fillStyle = shade("ink");
	g.fillText(r.unit, bar.x - 1, bar.y - 16, 56);
}

/**
 * Draws in white on black, which shows on every colour map.
 * @param {CanvasRenderingContext2D} g
 * @param {Rect} wave
 * @param {Rect} panel
 */
function drawMarks(g, wave, panel) {
	const x = (/** @type {number} */ t) => panel.x + Math.max(-1, Math.min(timeShare(t), 2)) * panel.width;
	const y = (/** @type {number} */ f) => panel.y + (1 - Math.max(-1, Math.min(bandShare(f), 2))) * panel.height;
	/** @type {(region: import("./view.js").Region) => [number, number, number, number]} */
	const rect = ({ start, end, low, high }) => [x(start), y(high), Math.max(x(end) - x(start), 1), y(low) - y(high)];
	const stroke = (/** @type {string} */ color) => {
		Object.assign(g, { strokeStyle: "#0009", lineWidth: 3 }).stroke();
		Object.assign(g, { strokeStyle: color, lineWidth: 1.5 }).stroke();
	};
	g.save();
	g.beginPath();
	g.rect(wave.x, wave.y, wave.width, panel.y + panel.height - wave.y);
	g.clip();
	if (view.selection) {
		g.fillStyle = "#8884";
		g.fillRect(rect(view.selection)[0], wave.y, rect(view.selection)[2], wave.height);
	}
	g.beginPath();
	g.moveTo(x(cursor()), wave.y);
	g.lineTo(x(cursor()), panel.y + panel.height);
	stroke("#fff");

	g.beginPath();
	g.rect(panel.x, panel.y, panel.width, panel.height);
	g.clip();
	const boxes = boxesInFile().filter((box) => box.end >= view.start && box.start <= view.end);
	g.beginPath();
	let drawn = "";
	for (const box of boxes) {
		const place = rect(box).map(Math.round).join(); // thousands may share a pixel
		if (place !== drawn) g.rect(...rect(box));
		drawn = place;
	}
	stroke("#5ff0e0");
	for (const box of boxes.filter((b) => b.label && (boxes.length <= 100 || b === picked()))) {
		const [left, above] = [Math.max(x(box.start), panel.x), Math.max(y(box.high) - 17, panel.y)];
		const text = box.label.slice(0, 40);
		g.fillStyle = "#000b";
		g.fillRect(left - 1, above, g.measureText(text).width + 8, 16);
		g.fillStyle = "#5ff0e0";
		g.fillText(text, left + 3, above + 8);
	}
	if (view.selection) {
		g.beginPath();
		g.rect(...rect(view.selection));
		stroke("#fff");
	}
	g.restore();
}

/** @type {{x: number, y: number} | null} */
let pointer = null;

/**
 * Reads out the time, clock time, frequency and level under the pointer, or else the cursor's time.
 * @param {typeof pointer} at shares of the panel's width and height
 */
export function readOut(at = pointer) {
	pointer = at;
	if (!recording || !raster) return;
	const { x, y } = at ?? { x: timeShare(cursor()), y: Infinity };
	const { time, frequency } = pointAt(x, Math.min(y, 1));
	const digits = Math.min(decimals((view.end - view.start) / raster.width), 9);
	const level = levelAt(raster, x, y);
	element("readout").textContent = [
		elapsed(time, digits),
		recording.clock && dateAndTime(recording.clock.seconds, time, Math.min(digits, 3)).join(" "),
		y <= 1 && hertz(frequency, pointAt(x, y + 1 / raster.height).frequency - frequency),
		y <= 1 && !Number.isNaN(level) && `${number(level, 1)} ${recording.unit}`,
	].filter(Boolean).join("  ·  ");
}
