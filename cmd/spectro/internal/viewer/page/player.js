// Plays sound that the server streams, and keeps the cursor.

import { get, latest } from "./api.js";
import { button, find, report } from "./dom.js";
import { query, recording, timeMoved, update, view } from "./view.js";

/** The rate at which the server sends sound, and the seconds of it that wait their turn. */
const soundRate = 48000;
const ahead = 1;

const speeds = find("#speed", HTMLSelectElement);
const newSignal = latest();

/** @type {AudioContext | null} */
let context = null;
/** The context's time when the first sample sounds is in origin. @type {{start: number, end: number, speed: number, origin: number} | null} */
let playing = null;
let resting = 0;
let moved = () => {};

/** @param {() => void} listener */
export function onCursor(listener) {
	moved = listener;
}

/** Returns the cursor's time in the recording. */
export function cursor() {
	if (!playing || !context) return resting;
	return Math.min(playing.start + Math.max(context.currentTime - playing.origin, 0) * playing.speed, playing.end);
}

/** @param {number} time */
export function placeCursor(time) {
	const again = playing !== null;
	stop();
	resting = time;
	if (again) toggle();
}

/** Stops, and offers the speeds at which the recording in view can be heard. */
export function resetPlayer() {
	stop();
	resting = 0;
	const rate = recording?.rate ?? soundRate;
	const useful = [1 / 100, 1 / 50, 1 / 20, 1 / 10, 1 / 4, 1 / 2, 1, 2, 4, 10, 100, 1e3, 1e4, 1e5, 1e6].filter(
		(speed) => rate * speed >= 2000 && (speed <= 4 || rate * speed <= 2 * soundRate),
	);
	const usual = Math.max(1, useful[0] ?? 1);
	speeds.replaceChildren(...useful.map((speed) => new Option(speed < 1 ? `1/${Math.round(1 / speed)}` : `${speed}×`, String(speed), false, speed === usual)));
}

export function stop() {
	newSignal();
	context?.close().catch(report);
	[context, playing] = [null, null];
	button("play").textContent = "Play";
	moved();
}

/** Plays the selection's band, or else everything from the cursor; or pauses. */
export function toggle() {
	if (playing) {
		if (!view.selection) resting = cursor();
		stop();
	} else if (recording) {
		const start = resting >= view.start && resting < view.end ? resting : view.start;
		// Of I/Q, only a band can be heard.
		const { low, high } = recording.iq ? view : recording;
		if (view.selection) makeAudible(view.selection, recording.iq);
		play(view.selection ?? { start, end: recording.duration, low, high }).catch((/** @type {unknown} */ error) => {
			if (!(error instanceof DOMException && error.name === "AbortError")) stop();
			report(error);
		});
	}
}

/**
 * Slows a band that would be above hearing. That of I/Q is heard from 0 Hz up.
 * @param {import("./view.js").Region} region
 * @param {boolean} iq
 */
function makeAudible({ low, high }, iq) {
	if (iq || low * Number(speeds.value) < 15000) return;
	speeds.value = ([...speeds.options].findLast((option) => high * Number(option.value) <= 12000) ?? speeds.options[0]).value;
}

/** @param {import("./view.js").Region} region */
async function play(region) {
	const signal = newSignal();
	const audio = new AudioContext({ sampleRate: soundRate });
	const now = { ...region, speed: Number(speeds.value), origin: Infinity };
	[context, playing] = [audio, now];
	button("play").textContent = "Pause";
	follow(now, region.start);
	const reader = (await get("sound", { ...query(region), speed: now.speed }, signal)).body?.getReader();
	let [sent, rest] = [0, new Uint8Array()];
	for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
		const bytes = new Uint8Array(rest.length + part.value.length);
		bytes.set(rest);
		bytes.set(part.value, rest.length);
		const samples = new Float32Array(bytes.buffer, 0, bytes.length >> 2);
		rest = bytes.slice(samples.byteLength);
		if (samples.length === 0) continue;
		// Sound starts, or starts again after the server fell behind, on a whole sample.
		if (now.origin === Infinity || now.origin + sent / soundRate < audio.currentTime) now.origin = (Math.ceil((audio.currentTime + 0.05) * soundRate) - sent) / soundRate;
		const buffer = new AudioBuffer({ length: samples.length, sampleRate: soundRate });
		buffer.copyToChannel(samples, 0);
		const source = new AudioBufferSourceNode(audio, { buffer });
		source.connect(audio.destination);
		source.start(now.origin + sent / soundRate);
		sent += samples.length;
		while (now.origin + sent / soundRate > audio.currentTime + ahead && !signal.aborted) await new Promise((wake) => setTimeout(wake, 100));
	}
	now.origin = Math.min(now.origin, audio.currentTime + ahead);
	setTimeout(() => playing === now && stop(), 1000 * (now.origin + sent / soundRate - audio.currentTime + 0.1));
}

/**
 * Moves the cursor each frame, and turns the page when it leaves the view.
 * @param {typeof playing} session
 * @param {number} before
 */
function follow(session, before) {
	if (playing !== session) return;
	const time = cursor();
	if (before <= view.end && time > view.end && view.end - view.start > (session?.speed ?? 1) / 4) update(timeMoved(1, 0, 0.95), false);
	moved();
	requestAnimationFrame(() => follow(session, time));
}

speeds.addEventListener("change", () => playing && placeCursor(cursor()));
