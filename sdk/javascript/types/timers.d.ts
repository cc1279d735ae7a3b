/** Named timers, for code that is made of steps. The move `Timeout name` fires the earliest. */
export class Timers {
    /** @param {{drift?: boolean}} [options] With `drift`, any timer may fire next, as when clocks disagree. */
    constructor({ drift }?: {
        drift?: boolean;
    });
    /** Milliseconds since the run began. */
    now: number;
    /**
     * Starts the timer, or starts it again.
     * @param {string} name
     * @param {number} milliseconds
     */
    set(name: string, milliseconds: number): void;
    /** @param {string} name */
    cancel(name: string): void;
    /** @returns {import("./encoding.js").Move[]} */
    moves(): import("./encoding.js").Move[];
    /**
     * Advances `now`, and `Date.now()` with it, to the timer's deadline.
     * @param {string} name
     */
    fire(name: string): void;
    #private;
}
