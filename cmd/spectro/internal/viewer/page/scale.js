// Frequency scales, ticks, and numbers as text, as the command's pictures have them.

/** @typedef {{value: number, label: string}} Tick A minor tick has an empty label. */
/** @typedef {{title: string, ticks: Tick[]}} Axis */
/** @typedef {{to: (f: number) => number, from: (u: number) => number}} Warp */

const melStep = Math.log(6.4) / 27;

/** @type {Record<"linear" | "log" | "mel", Warp>} */
export const warps = {
	linear: { to: (f) => f, from: (u) => u },
	log: { to: Math.log, from: Math.exp },
	mel: {
		to: (f) => (f < 1000 ? (f * 3) / 200 : 15 + Math.log(f / 1000) / melStep),
		from: (u) => (u < 15 ? (u * 200) / 3 : 1000 * Math.exp((u - 15) * melStep)),
	},
};

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * Returns the digits after the point that tell multiples of a step apart.
 * @param {number} step
 */
export const decimals = (step) => clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 12);

/**
 * @param {number} value
 * @param {number} digits
 */
export function number(value, digits) {
	const text = Math.abs(value).toFixed(digits);
	return value < 0 && Number(text) > 0 ? `−${text}` : text;
}

/**
 * @param {number} f
 * @param {number} precision in Hz
 */
export function hertz(f, precision) {
	const [unit, name] = Math.abs(f) >= 1e6 ? [1e6, "MHz"] : Math.abs(f) >= 1e4 ? [1e3, "kHz"] : [1, "Hz"];
	return `${number(f / unit, decimals(precision / unit))} ${name}`;
}

/**
 * Returns seconds as m:ss, or as h:mm:ss.
 * @param {number} seconds
 * @param {number} digits
 */
export function elapsed(seconds, digits, hours = seconds >= 3600) {
	const [whole, fraction] = Math.max(seconds, 0).toFixed(digits).split(".");
	const [s, m, h] = [Number(whole) % 60, Math.floor(Number(whole) / 60), Math.floor(Number(whole) / 3600)];
	const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
	return `${hours ? `${h}:${two(m % 60)}` : m}:${two(s)}${fraction ? `.${fraction}` : ""}`;
}

/**
 * Returns the date and the time of day, some seconds after a clock's reading.
 * @param {number} reading in seconds from 1970
 * @param {number} after
 * @param {number} digits
 */
export function dateAndTime(reading, after, digits) {
	const [whole, fraction] = ((reading % 1) + after).toFixed(digits).split(".");
	const text = new Date((Math.floor(reading) + Number(whole)) * 1000).toISOString();
	return [text.slice(0, 10), text.slice(11, 19) + (fraction ? `.${fraction}` : "")];
}

/**
 * Returns the distance between labels, and the parts that minor ticks divide it into.
 * @param {number} least
 */
function decimalStep(least) {
	const unit = 10 ** Math.floor(Math.log10(least));
	const digit = [1, 2, 5].find((d) => d * unit >= least * (1 - 1e-9)) ?? 10;
	return [digit * unit, digit === 2 ? 4 : 5];
}

const clockSteps = [[15, 3], [30, 3], [60, 4], [120, 4], [300, 5], [600, 5], [900, 3], [1800, 3], [3600, 4], [7200, 4], [10800, 3], [21600, 6], [43200, 4]];

/** @param {number} least */
function clockStep(least) {
	if (least <= 10) return decimalStep(least);
	return clockSteps.find(([size]) => size >= least) ?? [86400 * decimalStep(Math.max(least / 86400, 1))[0], 4];
}

/**
 * @param {number} lo
 * @param {number} hi
 * @param {number[]} step
 * @param {(value: number) => string} format
 */
function evenTicks(lo, hi, [size, parts], format) {
	const part = size / parts;
	const first = Math.ceil(lo / part - 1e-6);
	return Array.from({ length: clamp(Math.floor(hi / part + 1e-6) - first + 1, 0, 1000) }, (_, n) => {
		const value = (first + n) * part;
		return { value, label: (first + n) % parts === 0 ? format(value) : "" };
	});
}

/**
 * @param {number} lo
 * @param {number} hi
 * @param {number} count the most labels
 */
export function linearTicks(lo, hi, count, unit = 1) {
	const step = decimalStep((hi - lo) / Math.max(count, 2));
	return evenTicks(lo, hi, step, (value) => number(value / unit, decimals(step[0] / unit)));
}

/**
 * @param {number} start
 * @param {number} end
 * @param {number} count
 * @param {import("./api.js").Recording["clock"]} clock to label the time of day instead
 * @returns {Axis}
 */
export function timeAxis(start, end, count, clock) {
	const step = clockStep((end - start) / Math.max(count, 2));
	const digits = decimals(step[0]);
	if (clock) {
		const day = clock.seconds % 86400;
		const ticks = evenTicks(day + start, day + end, step, (t) => dateAndTime(clock.seconds - day, t, digits)[step[0] < 86400 ? 1 : 0]);
		const title = `${dateAndTime(clock.seconds, start, 0)[0]} ${clock.zone}`;
		return { title, ticks: ticks.map(({ value, label }) => ({ value: value - day, label })) };
	}
	if (end <= 0.2) return { title: "Time (ms)", ticks: linearTicks(start, end, count, 1e-3) };
	if (end <= 120) return { title: "Time (s)", ticks: linearTicks(start, end, count) };
	const hours = end >= 3600;
	return { title: hours ? "Time (h:mm:ss)" : "Time (m:ss)", ticks: evenTicks(start, end, step, (t) => elapsed(t, digits, hours)) };
}

/**
 * @param {number} lo
 * @param {number} hi
 * @param {number} count
 * @param {Warp} warp
 * @returns {Axis}
 */
export function frequencyAxis(lo, hi, count, warp) {
	const ticks = warp === warps.linear ? [] : warpedTicks(lo, hi, count * 1.5, warp);
	if (ticks.filter((tick) => tick.label).length >= Math.min(count / 2, 4)) return { title: "Frequency (Hz)", ticks };
	const top = Math.max(-lo, hi);
	const [unit, name] = top >= 2e6 ? [1e6, "MHz"] : top >= 2e3 && hi - lo >= 1e3 ? [1e3, "kHz"] : [1, "Hz"];
	return { title: `Frequency (${name})`, ticks: linearTicks(lo, hi, count, unit) };
}

/**
 * Offers the roundest frequencies first, and labels each that keeps its distance.
 * @param {number} lo
 * @param {number} hi
 * @param {number} count
 * @param {Warp} warp
 */
function warpedTicks(lo, hi, count, warp) {
	/** @type {Tick[]} */
	const ticks = [];
	const gap = (warp.to(hi) - warp.to(lo)) / count;
	const top = Math.floor(Math.log10(hi));
	for (const [rank, digit] of [1, 5, 2, 3, 8, 4, 7, 6, 9].entries()) {
		for (let exponent = top; exponent > top - 9; exponent--) {
			const value = digit * 10 ** exponent;
			if (value < lo || value > hi) continue;
			const clear = (/** @type {Tick[]} */ others, /** @type {number} */ room) => others.every((t) => Math.abs(warp.to(t.value) - warp.to(value)) >= room * gap);
			const [unit, suffix] = value >= 1e6 ? [1e6, "M"] : value >= 1e3 ? [1e3, "k"] : [1, ""];
			if (clear(ticks.filter((t) => t.label), rank > 2 && hi > 20 * lo ? 1.8 : 1)) {
				ticks.push({ value, label: Number((value / unit).toPrecision(3)) + suffix });
			} else if (clear(ticks, 0.12)) {
				ticks.push({ value, label: "" });
			}
		}
	}
	return ticks;
}
