// Draws ticks and their labels beside a rectangle.

import { shade } from "./dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/**
 * @param {CanvasRenderingContext2D} g
 * @param {Rect} r
 */
export function outline(g, r) {
	g.lineWidth = 1;
	g.strokeStyle = shade("line");
	g.strokeRect(r.x - 0.5, r.y - 0.5, r.width + 1, r.height + 1);
}

/**
 * @param {CanvasRenderingContext2D} g
 * @param {Rect} r
 * @param {"left" | "right" | "bottom"} side
 * @param {import("./scale.js").Tick[]} ticks
 * @param {(value: number) => number} share how far along the side a value lies, from 0 to 1
 */
export function drawTicks(g, r, side, ticks, share) {
	g.fillStyle = shade("muted");
	g.textAlign = side === "bottom" ? "center" : side === "left" ? "right" : "left";
	for (const { value, label } of ticks) {
		const length = label ? 6 : 3;
		if (side === "bottom") {
			const x = Math.round(r.x + share(value) * (r.width - 1));
			g.fillRect(x, r.y + r.height + 1, 1, length);
			g.fillText(label, x, r.y + r.height + 16);
		} else {
			const y = Math.round(r.y + (1 - share(value)) * (r.height - 1));
			g.fillRect(side === "left" ? r.x - 1 - length : r.x + r.width + 1, y, length, 1);
			g.fillText(label, side === "left" ? r.x - 10 : r.x + r.width + 10, y + 1);
		}
	}
}
