/** @param {string} text */
export const words = (text) => text.match(/[a-z0-9]+/gi) ?? [];
