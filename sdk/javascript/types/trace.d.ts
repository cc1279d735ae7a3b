/** Records what running code does, one JSON line for each step, for `gainsay tla validate`. It needs no driver. */
export class TraceLog {
    /** @param {string} path */
    constructor(path: string);
    /**
     * The state before the first step.
     * @param {Record<string, unknown>} state
     */
    start(state: Record<string, unknown>): void;
    /**
     * The spec's action has happened, and left these variables so. Any of them may be left out.
     * @param {string} action
     * @param {unknown[]} [args]
     * @param {Record<string, unknown>} [state]
     */
    log(action: string, args?: unknown[], state?: Record<string, unknown>): void;
    close(): void;
    #private;
}
