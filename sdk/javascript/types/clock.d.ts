/** @param {number} milliseconds */
export function advance(milliseconds: number): void;
export function hasTimers(): boolean;
/** Call it before the target loads, which may keep whatever it finds. */
export function install(): void;
export function reset(): void;
/** Lets every promise that can settle do so. Real file operations finish too, so that none ends at a time of its own. */
export function settle(): Promise<void>;
/** Advances to the earliest timer, and calls it. */
export function tick(): void;
