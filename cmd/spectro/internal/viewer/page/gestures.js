// Wheel, drag, pinch and click on the plot.

import { button } from "./dom.js";
import { pickAt } from "./labels.js";
import { placeCursor } from "./player.js";
import { canvas, layout, pointAt, readOut } from "./plot.js";
import { clamp } from "./scale.js";
import { bandMoved, recording, timeMoved, update, view, whole } from "./view.js";

/** @typedef {{x: number, y: number}} Point Shares of the panel's width and height, from its lower left corner. */

/** @type {Map<number, Point>} */
const pointers = new Map();
/** @type {{kind: "click" | "pan" | "select" | "scroll", from: Point, selects: boolean} | null} */
let drag = null;

/** @param {MouseEvent} event */
function place(event) {
	const { panel } = layout();
	const bounds = canvas.getBoundingClientRect();
	return { x: (event.clientX - bounds.left - panel.x) / panel.width, y: 1 - (event.clientY - bounds.top - panel.y) / panel.height };
}

/** @param {WheelEvent} event */
function wheel(event) {
	event.preventDefault();
	const { x, y } = place(event);
	const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
	const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
	const turn = clamp((sideways ? event.deltaX : event.deltaY) * unit, -400, 400);
	// A pinch on a touchpad arrives as small turns with Control.
	const factor = Math.exp(event.ctrlKey ? clamp(turn / 100, -0.5, 0.5) : turn / 300);
	if (event.altKey || x < 0) update(event.shiftKey ? bandMoved(1, 0, -turn / 1000) : bandMoved(factor, clamp(y, 0, 1), 0));
	else update(sideways || event.shiftKey ? timeMoved(1, 0, turn / 1000) : timeMoved(factor, clamp(x, 0, 1), 0));
}

/** @param {PointerEvent} event */
function press(event) {
	if (event.button > 1) return;
	canvas.setPointerCapture(event.pointerId);
	const from = place(event);
	pointers.set(event.pointerId, from);
	const onStrip = event.offsetY >= layout().strip.y - 6;
	const selects = event.shiftKey !== (button("tool").ariaPressed === "true") && event.button === 0;
	drag = { kind: pointers.size > 1 ? "pan" : onStrip ? "scroll" : "click", from, selects };
	if (onStrip) move(event);
}

/** @param {PointerEvent} event */
function move(event) {
	const now = place(event);
	const before = pointers.get(event.pointerId);
	readOut(now.x >= 0 && now.x <= 1 && now.y >= 0 ? now : null);
	if (!drag || !before) return;
	if (drag.kind === "click") {
		const { width, height } = layout().panel;
		if (Math.hypot((now.x - drag.from.x) * width, (now.y - drag.from.y) * height) < 4) return;
		drag.kind = drag.selects ? "select" : "pan";
	}
	const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
	pointers.set(event.pointerId, now);
	if (other) pinch(before, now, other);
	else if (drag.kind === "pan") update({ ...timeMoved(1, 0, before.x - now.x), ...bandMoved(1, 0, before.y - now.y) });
	else if (drag.kind === "scroll") update(timeMoved(1, 0, (now.x * whole().end - view.start) / (view.end - view.start) - 0.5));
	else select(drag.from, now);
}

/**
 * Zooms along each axis on which the fingers are well apart, about the finger that stays.
 * @param {Point} before
 * @param {Point} now
 * @param {Point} other
 */
function pinch(before, now, other) {
	const { width, height } = layout().panel;
	const factor = (/** @type {"x" | "y"} */ axis, /** @type {number} */ length) => {
		const [was, is] = [before, now].map((p) => Math.abs(p[axis] - other[axis]) * length);
		return Math.min(was, is) > 40 ? was / is : 1;
	};
	update({ ...timeMoved(factor("x", width), other.x, 0), ...bandMoved(factor("y", height), other.y, 0) });
}

/**
 * A drag that starts on the waveform selects all frequencies.
 * @param {Point} from
 * @param {Point} to
 */
function select(from, to) {
	const [a, b] = [from, to].map(({ x, y }) => pointAt(clamp(x, 0, 1), clamp(y, 0, 1)));
	const [low, high] = from.y > 1 && recording ? [recording.low, recording.high] : [Math.min(a.frequency, b.frequency), Math.max(a.frequency, b.frequency)];
	update({ selection: { start: Math.min(a.time, b.time), end: Math.max(a.time, b.time), low, high } });
}

/** @param {PointerEvent} event */
function release(event) {
	if (!pointers.delete(event.pointerId)) return;
	if (drag?.kind === "click" && event.type === "pointerup" && drag.from.x >= 0 && drag.from.x <= 1) {
		const { time, frequency } = pointAt(drag.from.x, drag.from.y);
		if (!pickAt(time, frequency, (3 * (view.end - view.start)) / layout().panel.width)) {
			update({ selection: null });
			placeCursor(time);
		}
		readOut(drag.from);
	}
	if (pointers.size === 0) drag = null;
}

export function listenToGestures() {
	canvas.addEventListener("wheel", wheel, { passive: false });
	canvas.addEventListener("pointerdown", press);
	canvas.addEventListener("pointermove", move);
	canvas.addEventListener("pointerup", release);
	canvas.addEventListener("pointercancel", release);
	canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && readOut(null));
}
