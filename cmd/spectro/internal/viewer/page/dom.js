// The page's elements, its error bar and its canvases.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, kind, within = document) {
	const found = within.querySelector(selector);
	if (!(found instanceof kind)) throw new Error(`the page lacks ${selector}`);
	return found;
}

/** @param {string} id */
export const element = (id) => find(`#${id}`, HTMLElement);

/** @param {string} id */
export const button = (id) => find(`#${id}`, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Node[]} children
 */
export function create(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	made.append(...children);
	return made;
}

/**
 * Shows an error, unless it only says that work was dropped.
 * @param {unknown} error
 */
export function report(error) {
	if (error instanceof DOMException && error.name === "AbortError") return;
	element("error-text").textContent = error instanceof Error ? error.message : String(error);
	element("error").hidden = false;
}

/**
 * Offers data as a file to save.
 * @param {Blob} data
 * @param {string} name
 */
export function download(data, name) {
	const link = create("a", { href: URL.createObjectURL(data), download: name });
	link.click();
	setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {"paper" | "panel" | "line" | "muted" | "ink" | "accent" | "second"} name */
export const shade = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * Clears a canvas, and returns its context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function blank(canvas) {
	const width = Math.round(canvas.clientWidth * devicePixelRatio);
	const height = Math.round(canvas.clientHeight * devicePixelRatio);
	if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
	const g = canvas.getContext("2d");
	if (!g) throw new Error("this browser cannot draw on a canvas");
	g.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	g.fillStyle = shade("paper");
	g.fillRect(0, 0, canvas.clientWidth + 1, canvas.clientHeight + 1);
	g.font = "12px system-ui, sans-serif";
	g.textBaseline = "middle";
	return g;
}
