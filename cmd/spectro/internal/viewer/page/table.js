// Reads and writes tables of boxes: Raven's selection tables, and CSV as detect writes it.
// Columns that the viewer does not use are kept as they are.

/** @typedef {{name: string, separator: string, header: string[], rows: string[][]}} Table */
/** @typedef {import("./view.js").Region & {label: string, file: string, row: number}} Box */

/** The names of each column in lower case, the preferred one first. */
const columnNames = {
	number: ["selection"],
	view: ["view"],
	channel: ["channel"],
	file: ["begin path", "file", "begin file"],
	start: ["begin time (s)", "start"],
	end: ["end time (s)", "end"],
	offset: ["file offset (s)"],
	low: ["low freq (hz)", "low"],
	high: ["high freq (hz)", "high"],
	label: ["annotation", "label", "species", "common name"],
};

/**
 * Returns a column's index, or −1.
 * @param {Table} table
 * @param {keyof typeof columnNames} role
 */
function column(table, role) {
	const header = table.header.map((name) => name.trim().toLowerCase());
	return columnNames[role].map((name) => header.indexOf(name)).find((i) => i >= 0) ?? -1;
}

/** @returns {Table} */
export const emptyTable = () => ({
	name: "selections.txt", separator: "\t", rows: [],
	header: ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)", "Begin Path", "File Offset (s)", "Annotation"],
});

/**
 * Decodes UTF-8, or what spreadsheets save instead.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
	if (bytes[0] + bytes[1] === 0xff + 0xfe) return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-16be").decode(bytes);
	try {
		return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
	} catch {
		return new TextDecoder("windows-1252").decode(bytes);
	}
}

/**
 * Splits text into rows of cells. A cell is quoted only if its closing quote ends it.
 * @param {string} text
 * @param {string} separator
 */
function split(text, separator) {
	const end = `(${separator}|\\r\\n|\\r|\\n|$)`;
	// Raven never quotes, so between tabs a quote cannot hide the end of a cell.
	const inside = separator === "\t" ? '[^"\\t\\r\\n]' : '[^"]';
	const cell = new RegExp(`"((?:${inside}|"")*)"${end}|([^${separator}\\r\\n]*)${end}`, "y");
	/** @type {string[][]} */
	const rows = [[]];
	while (cell.lastIndex < text.length) {
		const [, quoted, afterQuoted, plain, afterPlain] = cell.exec(text) ?? [];
		rows[rows.length - 1].push(plain ?? quoted.replaceAll('""', '"'));
		if ((afterPlain ?? afterQuoted) !== separator) rows.push([]);
	}
	return rows;
}

/** A spreadsheet would run such a cell as a formula, unless an apostrophe leads it. */
const formula = /^'*[=+\-@]/;
const numeral = /^\s*[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?\s*$/i;

/** @param {string | undefined} cell */
const numberIn = (cell) => (numeral.test(cell ?? "") ? Number(cell?.replace(",", ".")) : NaN);

/**
 * @param {string} name
 * @param {Uint8Array} bytes
 * @returns {Table}
 */
export function parseTable(name, bytes) {
	const text = decode(bytes);
	for (const separator of ["\t", ",", ";"]) {
		const lines = split(text, separator);
		const heads = (/** @type {string[]} */ header) => /** @type {const} */ (["start", "end"]).every((role) => column({ name, separator, header, rows: [] }, role) >= 0);
		const at = lines.slice(0, 20).findIndex(heads);
		if (at < 0) continue;
		/** @type {Table} */
		const table = { name, separator, header: lines[at], rows: [] };
		const [start, end, ...optional] = /** @type {const} */ (["start", "end", "low", "high", "offset"]).map((role) => column(table, role));
		for (const [i, cells] of lines.entries()) {
			// Tables that were joined repeat their header.
			if (i <= at || cells.every((c) => !c.trim()) || cells[start] === table.header[start]) continue;
			const bad = [start, end, ...optional.filter((c) => cells[c]?.trim())].find((c) => Number.isNaN(numberIn(cells[c])));
			if (bad !== undefined) throw new Error(`${name}, row ${i + 1}: "${cells[bad] ?? ""}" under "${table.header[bad]}" is not a number.`);
			if (numberIn(cells[end]) < numberIn(cells[start])) throw new Error(`${name}, row ${i + 1}: the box ends before it starts.`);
			if (cells.slice(table.header.length).some((c) => c.trim())) throw new Error(`${name}, row ${i + 1}: there are more cells than columns.`);
			table.rows.push(table.header.map((_, c) => (cells[c]?.startsWith("'") && formula.test(cells[c]) ? cells[c].slice(1) : (cells[c] ?? ""))));
		}
		return table;
	}
	throw new Error(`${name} is not a table of boxes: it needs the columns "Begin Time (s)" and "End Time (s)", or "start" and "end".`);
}

/** @param {Table} table */
export function formatTable({ separator, header, rows }) {
	const cell = (/** @type {string} */ value) => {
		const text = formula.test(value) && !numeral.test(value) ? `'${value}` : value;
		if (separator === "\t") return text.replace(/[\t\r\n]/g, " ").replace(/^"/, ' "');
		return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
	};
	return [header, ...rows].map((cells) => `${cells.map(cell).join(separator)}\n`).join("");
}

/**
 * Returns a function that gives the same for the rows of one box. Raven has a row for each of its views.
 * @param {Table} table
 * @returns {(cells: string[]) => string}
 */
function identity(table) {
	const columns = /** @type {const} */ (["number", "file", "channel", "start", "end"]).map((role) => column(table, role));
	return (cells) => columns.map((c) => cells[c]).join("\t");
}

/**
 * Returns the indices of a box's rows.
 * @param {Table} table
 * @param {number} row
 */
function rowsOf(table, row) {
	const key = identity(table);
	const same = key(table.rows[row]);
	return column(table, "view") < 0 ? [row] : table.rows.flatMap((cells, i) => (key(cells) === same ? [i] : []));
}

/**
 * @param {Table} table
 * @returns {Box[]}
 */
export function boxesOf(table) {
	const [view, file, start, end, offset, low, high, label] = /** @type {const} */ (["view", "file", "start", "end", "offset", "low", "high", "label"]).map((role) => column(table, role));
	const key = identity(table);
	const or = (/** @type {string} */ cell, /** @type {number} */ otherwise) => (Number.isNaN(numberIn(cell)) ? otherwise : numberIn(cell));
	const boxes = table.rows.map((cells, row) => {
		// Raven's times run on through a sequence of files.
		const from = or(cells[offset], numberIn(cells[start]));
		const box = {
			row, file: cells[file] ?? "", label: cells[label] ?? "",
			start: from, end: from + numberIn(cells[end]) - numberIn(cells[start]), low: or(cells[low], -Infinity), high: or(cells[high], Infinity),
		};
		return /** @type {const} */ ([view < 0 ? String(row) : key(cells), box]);
	});
	return [...new Map(boxes).values()];
}

/**
 * Returns the table with a box labelled.
 * @param {Table} table
 * @param {number} row
 * @param {string} label
 * @returns {Table}
 */
export function withLabel(table, row, label) {
	if (column(table, "label") < 0) {
		const header = [...table.header, table.separator === "\t" ? "Annotation" : "label"];
		return withLabel({ ...table, header, rows: table.rows.map((cells) => [...cells, ""]) }, row, label);
	}
	const rows = [...table.rows];
	for (const i of rowsOf(table, row)) rows[i] = rows[i].with(column(table, "label"), label);
	return { ...table, rows };
}

/**
 * @param {Table} table
 * @param {number} row
 */
export function withoutBox(table, row) {
	const gone = rowsOf(table, row);
	return { ...table, rows: table.rows.filter((_, i) => !gone.includes(i)) };
}

/**
 * Returns the table with a box at its end.
 * @param {Table} table
 * @param {import("./view.js").Region} region
 * @param {string} file
 * @param {number} channel
 * @param {Box} [sibling] another box of that file
 */
export function withBox(table, region, file, channel, sibling) {
	const other = table.rows[sibling?.row ?? -1] ?? [];
	const lead = sibling ? numberIn(other[column(table, "start")]) - sibling.start : 0;
	const comma = table.rows[0]?.[column(table, "start")].includes(",");
	const text = (/** @type {number} */ value, /** @type {number} */ digits) => value.toFixed(digits).replace(".", comma ? "," : ".");
	const numbers = column(table, "number");
	const cells = table.header.map((name, i) => (/^(begin |end )?(file|path)$/i.test(name) ? (other[i] ?? file) : ""));
	/** @type {[keyof typeof columnNames, string][]} */
	const values = [
		["number", String(table.rows.reduce((most, row) => Math.max(most, Number(row[numbers]) || 0), 0) + 1)],
		["view", "Spectrogram 1"], ["channel", String(channel)],
		["start", text(lead + region.start, 6)], ["end", text(lead + region.end, 6)], ["offset", text(region.start, 6)],
		["low", text(region.low, 3)], ["high", text(region.high, 3)],
	];
	for (const [role, value] of values) if (column(table, role) >= 0) cells[column(table, role)] = value;
	return { ...table, rows: [...table.rows, cells] };
}

/**
 * Returns the table with a file for its rows, if it names none.
 * @param {Table} table
 * @param {string} file
 */
export function withFile(table, file) {
	if (column(table, "file") >= 0) return table;
	return { ...table, header: [...table.header, table.separator === "\t" ? "Begin Path" : "file"], rows: table.rows.map((cells) => [...cells, file]) };
}
