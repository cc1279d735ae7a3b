export type Move = [kind: string, ...arguments: any[]];
/** @typedef {[kind: string, ...arguments: any[]]} Move */
/**
 * A copy of `value` as it is now.
 * @param {unknown} value
 * @returns {any}
 */
export function encode(value: unknown): any;
