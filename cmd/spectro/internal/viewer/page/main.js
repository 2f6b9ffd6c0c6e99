// Starts the page, and connects its controls and keys.

import { get, latest } from "./api.js";
import { button, create, element, find, report } from "./dom.js";
import { listenToGestures } from "./gestures.js";
import * as labels from "./labels.js";
import * as player from "./player.js";
import { canvas, fitColors, redraw, refresh } from "./plot.js";
import { showSelection, zoomTo } from "./selection.js";
import * as tiles from "./tiles.js";
import { address, bandMoved, onChange, readAddress, recording, setRecording, timeMoved, update, view, whole } from "./view.js";

const settings = find("#settings", HTMLFormElement);
const choice = (/** @type {string} */ name) => find(`[name=${name}]`, HTMLSelectElement, settings);
const field = (/** @type {string} */ name) => find(`[name=${name}]`, HTMLInputElement, settings);
const search = find("#search", HTMLInputElement);
const themes = find("#theme", HTMLSelectElement);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const newSignal = latest();
const mostListed = 500;

/** @type {string[]} */
let files = [];
let [opened, noted] = [-1, -1];

function showList() {
	const words = search.value.toLowerCase().split(/\s+/);
	const matching = [...files.entries()].filter(([, name]) => words.every((word) => name.toLowerCase().includes(word)));
	element("files").replaceChildren(
		...matching.slice(0, mostListed).map(([file, name]) => create("li", {}, create("a", { href: address({ file }), textContent: name }))),
	);
	element("more").textContent = matching.length > mostListed ? `${matching.length - mostListed} more. Type part of a name to find them.` : matching.length ? "" : "No name matches.";
}

/** Shows what the address names. */
async function route() {
	readAddress();
	if (files.length === 1) view.file = 0;
	if (view.file >= files.length) view.file = -1;
	if (view.file === opened && recording) return setRecording(recording);
	const signal = newSignal();
	[opened, noted] = [view.file, -1];
	setRecording(null);
	player.stop();
	const name = files[view.file]?.split(/[\\/]/).at(-1) ?? `${files.length} recordings`;
	document.title = `${name} · spectro`;
	Object.assign(element("name"), { textContent: name, title: files[view.file] ?? "" });
	element("facts").textContent = view.file < 0 ? "" : "Opening…";
	element("error").hidden = element("viewer").hidden = true;
	element("list").hidden = view.file >= 0;
	element("to-list").hidden = view.file < 0 || files.length === 1;
	if (view.file < 0) return search.focus();
	try {
		/** @type {import("./api.js").Recording} */
		const r = await (await get("recording", { file: view.file }, signal)).json();
		element("facts").textContent = r.facts;
		element("notes").textContent = r.notes.join("\n");
		choice("channel").replaceChildren(...r.channels.map((label, i) => new Option(label, String(i + 1))), ...(r.iq ? [] : [new Option("mix", "0")]));
		for (const [control, useful] of /** @type {const} */ ([["channel", r.channels.length > 1], ["axis", !r.iq], ["time", r.clock !== null]])) {
			find(`label:has([name=${control}])`, HTMLElement, settings).hidden = !useful;
		}
		element("viewer").hidden = false;
		setRecording(r);
		player.resetPlayer();
		labels.showLabels();
		canvas.focus({ preventScroll: true });
	} catch (error) {
		if (!signal.aborted) element("facts").textContent = "";
		report(error);
	}
}

/** Shows the damage that came to light while the tiles were made. */
async function showNotes() {
	if (view.file === noted || tiles.progress() < 1) return;
	noted = view.file;
	/** @type {import("./api.js").Recording} */
	const r = await (await get("recording", { file: view.file }, newSignal())).json();
	element("notes").textContent = r.notes.join("\n");
}

function showSettings() {
	for (const name of /** @type {const} */ (["channel", "nfft", "axis", "time", "colormap"])) choice(name).value = String(view[name]);
	for (const name of /** @type {const} */ (["max", "range"])) if (document.activeElement !== field(name)) field(name).valueAsNumber = view[name];
}

function readSettings() {
	if (!settings.reportValidity()) return;
	const axis = choice("axis").value;
	update({
		channel: Number(choice("channel").value), nfft: Number(choice("nfft").value), axis: axis === "log" || axis === "mel" ? axis : "linear",
		time: choice("time").value, colormap: choice("colormap").value, max: field("max").valueAsNumber, range: field("range").valueAsNumber || 80,
	});
}

function applyTheme() {
	localStorage.setItem("theme", themes.value);
	document.documentElement.dataset.theme = themes.value || (prefersDark.matches ? "dark" : "light");
	showSelection();
	refresh();
}

/** @param {number} factor */
function zoom(factor) {
	const share = (player.cursor() - view.start) / (view.end - view.start);
	update(timeMoved(factor, share > 0 && share < 1 ? share : 0.5, 0));
}

const pan = (/** @type {number} */ widths) => update(timeMoved(1, 0, widths));

/** What the page can do: the id of each action's button, if it has one, and its keys. @type {[string, string[], () => void][]} */
const actions = [
	["play", [" "], player.toggle],
	["zoom-in", ["+", "="], () => zoom(0.5)],
	["zoom-out", ["-", "_"], () => zoom(2)],
	["zoom-all", ["0"], () => update(whole())],
	["", ["]"], () => update(bandMoved(0.5, 0.5, 0))],
	["", ["["], () => update(bandMoved(2, 0.5, 0))],
	["", ["arrowleft"], () => pan(-0.2)],
	["", ["arrowright"], () => pan(0.2)],
	["", ["arrowup"], () => update(bandMoved(1, 0, 0.2))],
	["", ["arrowdown"], () => update(bandMoved(1, 0, -0.2))],
	["", ["pageup"], () => pan(-0.9)],
	["", ["pagedown"], () => pan(0.9)],
	["", ["home"], () => update({ start: 0, end: view.end - view.start })],
	["", ["end"], () => update({ start: whole().end - (view.end - view.start), end: whole().end })],
	["fit", ["f"], fitColors],
	["", ["s"], () => update({ selection: { start: view.start, end: view.end, low: view.low, high: view.high } })],
	["zoom-selection", ["z"], () => view.selection && zoomTo(view.selection)],
	["clear", ["escape"], () => update({ selection: null })],
	["add-box", ["b"], labels.addBox],
	["", ["l"], labels.editLabel],
	["delete", ["delete", "backspace"], labels.deleteBox],
	["undo", ["u"], labels.undo],
	["next", ["n"], () => labels.step(1)],
	["previous", ["p"], () => labels.step(-1)],
	["load", [], () => element("table-file").click()],
	["download", [], labels.downloadTable],
	["tool", [], () => button("tool").setAttribute("aria-pressed", String(button("tool").ariaPressed !== "true"))],
	["to-list", [], () => location.assign("#")],
	["retry", [], () => (recording ? resume() : location.reload())],
	["", ["?"], () => element("keys").togglePopover()],
];

function resume() {
	element("error").hidden = true;
	tiles.retry();
	refresh();
}

/** @param {KeyboardEvent} event */
function press(event) {
	const { target } = event;
	const altGraph = event.getModifierState("AltGraph") || (event.altKey && event.key.length === 1);
	if (!recording || (!altGraph && (event.ctrlKey || event.altKey)) || event.metaKey) return;
	if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
		if (event.key === "Escape" || (event.key === "Enter" && target instanceof HTMLInputElement)) {
			event.preventDefault();
			canvas.focus();
		}
		return;
	}
	if ((event.key === " " && target instanceof HTMLButtonElement) || (event.key === "Escape" && element("keys").matches(":popover-open"))) return;
	const action = actions.find(([, keys]) => keys.includes(event.key.toLowerCase()));
	if (!action) return;
	event.preventDefault();
	action[2]();
}

function connect() {
	for (let n = 32; n <= 65536; n *= 2) choice("nfft").add(new Option(String(n)));
	for (const [id, , act] of actions) {
		if (!id) continue;
		button(id).addEventListener("click", (event) => {
			if (event.detail > 0) canvas.focus({ preventScroll: true }); // after a click, Space plays
			act();
		});
	}
	addEventListener("keydown", press);
	addEventListener("popstate", route); // hashchange comes late enough for the old view to be written back
	addEventListener("submit", (event) => event.preventDefault());
	addEventListener("dragover", (event) => event.preventDefault());
	addEventListener("drop", (event) => {
		event.preventDefault();
		if (recording) labels.loadTable(event.dataTransfer?.files[0]).catch(report);
	});
	const picker = find("#table-file", HTMLInputElement);
	picker.addEventListener("change", () => {
		labels.loadTable(picker.files?.[0]).catch(report);
		picker.value = "";
	});
	settings.addEventListener("change", readSettings);
	search.addEventListener("input", showList);
	themes.addEventListener("change", applyTheme);
	prefersDark.addEventListener("change", applyTheme);
	new ResizeObserver(refresh).observe(canvas);
	listenToGestures();
	for (const listener of [refresh, showSettings, showSelection]) onChange(listener);
	tiles.onArrival(() => {
		refresh();
		showNotes().catch(report);
	});
	player.onCursor(redraw);
}

async function start() {
	connect();
	themes.value = localStorage.getItem("theme") ?? "";
	applyTheme();
	/** @type {{id: string, files: string[]}} */
	const list = await (await get("files", {})).json();
	files = list.files;
	showList();
	await Promise.all([route(), labels.openLabels(list.id, files, redraw)]);
}

start().catch(report);
