// Requests to the server. Addresses are relative, and so carry the page's token.

/** @typedef {Record<string, string | number>} Query */

/**
 * @typedef {object} Recording
 * @property {string} facts
 * @property {string[]} notes
 * @property {number} rate
 * @property {number} duration in seconds
 * @property {number} low the lowest frequency that it holds, in Hz
 * @property {number} high
 * @property {boolean} iq
 * @property {string[]} channels
 * @property {string} unit of levels
 * @property {number} fullScale what a sample of 1 stands for
 * @property {{seconds: number, zone: string} | null} clock its start, as a clock on the spot read it, in seconds from 1970
 */

/**
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function get(path, query, signal) {
	const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
	const response = await fetch(`api/${path}?${search}`, { signal: signal ?? null }).catch((/** @type {unknown} */ error) => {
		throw signal?.aborted ? error : new Error("The server does not answer. Is spectro view still running?");
	});
	if (!response.ok) throw new Error((await response.text()).trim());
	return response;
}

/** Returns a function that gives a new signal, and aborts the one before it. */
export function latest() {
	let controller = new AbortController();
	return () => {
		controller.abort();
		controller = new AbortController();
		return controller.signal;
	};
}
