export class Run {
    /** The run in progress. @type {Run} */
    static current: Run;
    /** @param {{seed: number, constants: Record<string, any>, knobs: Record<string, any>}} setup */
    constructor(setup: {
        seed: number;
        constants: Record<string, any>;
        knobs: Record<string, any>;
    });
    /** @type {{action: string, args: unknown[]}[]} */
    events: {
        action: string;
        args: unknown[];
    }[];
    /** @type {import("./blame.js").Failure | undefined} */
    failure: import("./blame.js").Failure | undefined;
    /** An exception that the driver is to blame for. @type {{error: unknown} | undefined} */
    mistake: {
        error: unknown;
    } | undefined;
    /** For each name, those that wait at a pause, oldest first. @type {Map<string, (() => void)[]>} */
    gates: Map<string, (() => void)[]>;
    /** The tasks that must finish and have not. @type {Set<string>} */
    unfinished: Set<string>;
    /** The pauses in the target that the driver has set. @type {string[]} */
    pauses: string[];
    /** @type {string[]} */
    pausesReached: string[];
    /** @type {string[]} */
    patched: string[];
    /** @type {(() => void)[]} */
    cleanUps: (() => void)[];
    /** Hooks are silent outside a move. */
    isMoving: boolean;
    setup: {
        seed: number;
        constants: Record<string, any>;
        knobs: Record<string, any>;
    };
    get folder(): string;
    /**
     * @param {string} name
     * @param {() => unknown} body
     * @param {boolean} mustFinish
     */
    spawn(name: string, body: () => unknown, mustFinish: boolean): void;
    /**
     * @param {string} [name]
     * @returns {Promise<void>}
     */
    pause(name?: string): Promise<void>;
    /** @param {string} name */
    resume(name: string): void;
    paused(): string[];
    blocked(): string[];
    /** @param {unknown} error */
    fail(error: unknown): void;
    end(): void;
    #private;
}
/** The name of the task on whose behalf code runs. @type {AsyncLocalStorage<string | undefined>} */
export const currentTask: AsyncLocalStorage<string | undefined>;
import { AsyncLocalStorage } from "async_hooks";
