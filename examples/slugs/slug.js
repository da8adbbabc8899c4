import { words } from "words";

/** @param {string} title */
export const slug = (title) => words(title).join("-").toLowerCase();
