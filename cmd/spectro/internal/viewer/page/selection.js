// The panel of the selection: its bounds, its spectrum, and the commands that save it.

import { get, latest } from "./api.js";
import { drawTicks, outline } from "./axes.js";
import { blank, create, download, element, find, report, shade } from "./dom.js";
import { clamp, decimals, frequencyAxis, hertz, linearTicks, number, warps } from "./scale.js";
import { query, recording, update, view, whole } from "./view.js";

/** @typedef {import("./view.js").Region} Region */
/** @typedef {{edges: number[], mean: number[], max: number[]}} Spectrum */
/** @typedef {{kind: string, title: string, name: string, command: string}} Export */

const form = find("#bounds", HTMLFormElement);
const chart = find("#spectrum", HTMLCanvasElement);
const field = (/** @type {keyof Region} */ name) => find(`[name=${name}]`, HTMLInputElement, form);
const newSignal = latest();

let shown = "";
let waiting = 0;

/** @param {Region} selection */
const request = (selection) => ({
	...query(selection), colormap: view.colormap, theme: document.documentElement.dataset.theme ?? "light",
	time: view.time, range: view.range, ...(Number.isNaN(view.max) ? {} : { max: view.max }),
});

/** Brings the panel up to date. The server is asked once a drag has paused. */
export function showSelection() {
	const selection = recording && view.selection;
	element("selection").hidden = !selection;
	element("no-selection").hidden = !!selection;
	const now = selection ? JSON.stringify(request(selection)) : "";
	if (now === shown) return;
	shown = now;
	const signal = newSignal();
	clearTimeout(waiting);
	if (!selection) return;
	const digits = { time: decimals((selection.end - selection.start) / 1000), band: decimals((selection.high - selection.low) / 100) };
	for (const name of /** @type {const} */ (["start", "end"])) field(name).valueAsNumber = Number(selection[name].toFixed(digits.time));
	for (const name of /** @type {const} */ (["low", "high"])) field(name).valueAsNumber = Number(selection[name].toFixed(digits.band));
	element("peak").textContent = "Computing…";
	element("exports").inert = true;
	waiting = setTimeout(() => {
		get("exports", request(selection), signal).then((r) => r.json()).then((/** @type {Export[]} */ list) => showExports(list, selection)).catch(report);
		get("spectrum", query(selection), signal).then((r) => r.json()).then(drawSpectrum).catch(report);
	}, 80);
}

/**
 * @param {Export[]} exports
 * @param {Region} selection
 */
function showExports(exports, selection) {
	element("exports").inert = false;
	element("exports").replaceChildren();
	element("commands").replaceChildren();
	for (const { kind, title, name, command } of exports) {
		const save = create("button", { id: `save-${kind}`, textContent: title, title: name });
		save.addEventListener("click", async () => {
			[save.disabled, save.textContent] = [true, "Saving…"];
			await get("save", { ...request(selection), kind }).then((r) => r.blob()).then((data) => download(data, name)).catch(report);
			[save.disabled, save.textContent] = [false, title];
		});
		const copy = create("button", { textContent: "Copy" });
		copy.addEventListener("click", () => navigator.clipboard.writeText(command).catch(report));
		element("exports").append(save);
		element("commands").append(create("p", {}, create("code", { id: `command-${kind}`, textContent: command }), copy));
	}
}

/** @param {Spectrum} spectrum */
function drawSpectrum({ edges, mean, max }) {
	const g = blank(chart);
	const r = { x: 42, y: 20, width: chart.clientWidth - 56, height: chart.clientHeight - 46 };
	const top = 10 * Math.ceil(Math.max(...max) / 10 + 0.01);
	const bottom = clamp(10 * Math.floor(Math.min(...mean) / 10), top - 120, top - 20);
	const [low, high] = [edges[0], edges[edges.length - 1]];
	const level = (/** @type {number} */ v) => clamp((v - bottom) / (top - bottom), 0, 1);
	const frequencies = frequencyAxis(low, high, r.width / (high > 1e3 * (high - low) ? 80 : 45), warps[view.axis]);
	const { to } = warps[view.axis];
	outline(g, r);
	drawTicks(g, r, "left", linearTicks(bottom, top, 4).filter((tick) => tick.label), level);
	drawTicks(g, r, "bottom", frequencies.ticks, (f) => (to(f) - to(low)) / (to(high) - to(low)));
	g.textAlign = "left";
	g.fillText(`${recording?.unit} over ${frequencies.title.replace(/.*\((.*)\)/, "$1")}`, r.x, 10);
	g.textAlign = "right";
	for (const [i, [name, values, color]] of /** @type {const} */ ([["max", max, "second"], ["mean", mean, "accent"]]).entries()) {
		g.fillStyle = g.strokeStyle = shade(color);
		g.beginPath();
		for (const [row, v] of values.entries()) g.lineTo(r.x + ((row + 0.5) * r.width) / values.length, r.y + (1 - level(v)) * r.height);
		g.stroke();
		g.fillText(name, r.x + r.width - 42 + 42 * i, 10);
	}
	const peak = max.indexOf(Math.max(...max));
	const place = hertz((edges[peak] + edges[peak + 1]) / 2, edges[peak + 1] - edges[peak]);
	element("peak").textContent = `Peak ${number(max[peak], 1)} ${recording?.unit} at ${place}`;
}

/** @param {Region} region */
export function zoomTo({ start, end, low, high }) {
	const [time, band] = [(end - start) / 10, (high - low) / 10];
	update({ start: start - time, end: end + time, low: low - band, high: Math.min(high + band, whole().high) });
}

form.addEventListener("change", () => {
	const [start, end, low, high] = /** @type {const} */ (["start", "end", "low", "high"]).map((name) => field(name).valueAsNumber);
	field("end").setCustomValidity(end > start ? "" : "The end must come after the start.");
	field("high").setCustomValidity(high > low ? "" : "High must be above Low.");
	if (form.checkValidity()) update({ selection: { start, end, low, high } });
});
