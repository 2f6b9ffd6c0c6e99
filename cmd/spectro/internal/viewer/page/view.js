// What is being looked at. The address holds it, so reload and Back work.

import { clamp, warps } from "./scale.js";

/** @typedef {import("./api.js").Recording} Recording */
/** @typedef {{start: number, end: number, low: number, high: number}} Region In seconds and Hz. */

/**
 * @typedef {object} Settings
 * @property {number} file an index into the list, or −1 for the list itself
 * @property {number} channel from 1, or 0 for the mix
 * @property {number} nfft 0 suits the view
 * @property {keyof typeof warps} axis
 * @property {string} time "elapsed" or "clock"
 * @property {string} colormap
 * @property {number} max NaN until it has been fitted
 * @property {number} range
 * @property {Region | null} selection
 */

/** @typedef {Region & Settings} View */

/** @type {View} */
const defaults = {
	file: -1, channel: 1, start: 0, end: Infinity, low: -Infinity, high: Infinity,
	nfft: 0, axis: "linear", time: "elapsed", colormap: "ember", max: NaN, range: 80, selection: null,
};

export const view = { ...defaults };

/** @type {Recording | null} */
export let recording = null;

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onChange = (listener) => listeners.push(listener);

const notify = () => {
	for (const listener of listeners) listener();
};

/** @param {Recording | null} opened */
export function setRecording(opened) {
	recording = opened;
	confine();
	notify();
}

/** Returns all that the axes can show. */
export function whole() {
	const { duration = 1, low = 0, high = 1 } = recording ?? {};
	return { start: 0, end: duration, low: view.axis === "log" ? Math.max(low, Math.min(20, high / 100), high / 2400) : low, high };
}

/**
 * Moves a span to within limits, and keeps its size if it can.
 * @param {number} from
 * @param {number} to
 * @param {number} least
 * @param {number} most
 * @param {number} shortest
 */
function within(from, to, least, most, shortest) {
	if (!(to - from < (most - least) * (1 - 1e-9) && to > from)) return [least, most];
	const size = Math.min(Math.max(to - from, shortest), most - least);
	const first = clamp((from + to - size) / 2, least, most - size);
	return [first, first + size];
}

/** The fewest samples, and the least share of the spectrum, in view. */
const fewestSamples = 16;
const narrowest = 1 / 4096;

function confine() {
	if (!recording) return;
	if (recording.iq) view.axis = "linear";
	if (view.channel > recording.channels.length || (recording.iq && view.channel === 0)) view.channel = 1;
	const all = whole();
	const { to, from } = warps[view.axis];
	[view.start, view.end] = within(view.start, view.end, 0, all.end, fewestSamples / recording.rate);
	const [low, high] = within(to(Math.max(view.low, all.low)), to(view.high), to(all.low), to(all.high), 0).map(from);
	[view.low, view.high] = within(low, high, all.low, all.high, (all.high - all.low) * narrowest);
	view.selection &&= cropped(view.selection, recording);
}

/**
 * @param {Region} region
 * @param {Recording} to
 */
function cropped(region, to) {
	const [start, end] = [region.start, region.end].map((t) => clamp(t, 0, to.duration));
	const [low, high] = [region.low, region.high].map((f) => clamp(f, to.low, to.high));
	return (end - start) * to.rate >= 1 && high > low ? { start, end, low, high } : null;
}

let settling = 0;

/**
 * Changes the view. A run of changes, as from a wheel, is one step in the history.
 * @param {Partial<View>} change
 * @param {boolean} [step] false for a change that Back should pass over
 */
export function update(change, step = true) {
	const before = address(view);
	const entireBand = view.low <= whole().low && view.high >= whole().high;
	if (change.axis && change.axis !== view.axis && entireBand) Object.assign(view, { low: -Infinity, high: Infinity });
	Object.assign(view, change);
	confine();
	if (address(view) !== before) {
		if (step && !settling) history.pushState(null, "", address(view));
		// Browsers limit how often the address may change.
		clearTimeout(settling);
		settling = setTimeout(settle, step || settling ? 300 : 0);
	}
	notify();
}

function settle() {
	settling = 0;
	history.replaceState(null, "", address(view));
}

/**
 * Zooms and pans in time.
 * @param {number} factor below 1 to zoom in
 * @param {number} about the share of the width that stays in place
 * @param {number} shift in widths
 */
export function timeMoved(factor, about, shift) {
	const before = view.end - view.start;
	const after = Math.max(before * factor, fewestSamples / (recording?.rate ?? 1));
	const start = view.start + (before - after) * about + after * shift;
	return { start, end: start + after };
}

/**
 * Zooms and pans in frequency, as timeMoved does in time.
 * @param {number} factor
 * @param {number} about
 * @param {number} shift
 */
export function bandMoved(factor, about, shift) {
	const { to, from } = warps[view.axis];
	const all = whole();
	const before = to(view.high) - to(view.low);
	const after = before * Math.max(factor, ((all.high - all.low) * narrowest) / (view.high - view.low));
	const first = to(view.low) + (before - after) * about + after * shift;
	const [low, high] = within(first, first + after, to(all.low), to(all.high), 0).map(from);
	return { low, high };
}

/**
 * Returns the address of a view, without what is as by default.
 * @param {Partial<View>} v
 */
export function address(v) {
	const usual = new Map(Object.entries({ ...defaults, ...(recording && v.file === view.file ? whole() : {}) }));
	const text = (/** @type {View[keyof View] | undefined} */ value) =>
		(value instanceof Object ? [value.start, value.end, value.low, value.high] : [value])
			.map((part) => (typeof part === "number" ? Number(part.toPrecision(13)) : part))
			.join(",");
	const parts = Object.entries(v).filter(([name, value]) => text(value) !== text(usual.get(name)));
	return `#${parts.map(([name, value]) => `${name}=${text(value)}`).join("&")}`;
}

/** Sets the view from the address. What is missing or senseless there is as by default. */
export function readAddress() {
	clearTimeout(settling);
	settling = 0;
	const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
	/** @type {(name: "file" | "channel" | "nfft" | "max" | "range" | keyof Region, least?: number, most?: number) => number} */
	const number = (name, least = -1e15, most = 1e15) => {
		const value = Number.parseFloat(given.get(name) ?? "");
		return value >= least && value <= most ? value : defaults[name];
	};
	const [start, end, low, high] = (given.get("selection") ?? "").split(",").map(Number);
	const axis = given.get("axis");
	Object.assign(view, {
		file: Math.floor(number("file", 0)), channel: Math.floor(number("channel", 0)),
		start: number("start"), end: number("end"), low: number("low"), high: number("high"),
		nfft: Math.floor(number("nfft", 16, 65536)), axis: axis === "log" || axis === "mel" ? axis : "linear",
		time: given.get("time") === "clock" ? "clock" : "elapsed",
		colormap: ["ocean", "grey", "rainbow"].find((name) => name === given.get("colormap")) ?? "ember",
		max: number("max", -1000, 1000), range: number("range", 5, 300),
		selection: end > start && high > low ? { start, end, low, high } : null,
	});
}

/**
 * Returns the query for a region of the recording in view.
 * @param {Region} region
 */
export const query = ({ start, end, low, high }) => ({ file: view.file, channel: view.channel, nfft: view.nfft, axis: view.axis, start, end, low, high });
