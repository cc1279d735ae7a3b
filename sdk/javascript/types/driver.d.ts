export type Move = import("./encoding.js").Move;
export type Call = {
    task: string | undefined;
    self: any;
    args: any[];
    result?: any;
};
/** @typedef {import("./encoding.js").Move} Move */
/** @typedef {{task: string | undefined, self: any, args: any[], result?: any}} Call */
/** Override `setup` and `state`, and export the class. Every run gets a new instance. */
export class Driver {
    /** Settings for gainsay to vary, the usual value first. @type {Record<string, unknown[]>} */
    static knobs: Record<string, unknown[]>;
    /** How likely each kind of move is, against 1. @type {Record<string, number>} */
    static weights: Record<string, number>;
    /** Which of the driver's own kinds of move are faults. @type {string[]} */
    static faults: string[];
    /** The constants of `Spec.cfg`, with sets as arrays and model values as strings. */
    constants: Record<string, any>;
    /** This run's value of each knob. */
    knob: Record<string, any>;
    /** An empty folder for this run: the only place where a driver can write. */
    get folder(): string;
    /**
     * Creates the objects under test, and spawns tasks.
     * @returns {void | Promise<void>}
     */
    setup(): void | Promise<void>;
    /**
     * The spec's variables as they stand in the real code. Leave out those that cannot be seen.
     * @returns {Record<string, unknown>}
     */
    state(): Record<string, unknown>;
    /**
     * The driver's own moves that are enabled now, such as `["Deliver", "a", "b"]`.
     * @returns {Move[]}
     */
    moves(): Move[];
    /**
     * Makes one of the driver's own moves. It ends once every promise that can settle has.
     * @param {Move} move
     * @returns {void | Promise<void>}
     */
    step(move: Move): void | Promise<void>;
    /**
     * Says that the spec's action has just happened.
     * @param {string} action
     * @param {unknown[]} args
     */
    emit(action: string, ...args: unknown[]): void;
    /**
     * Adds a task, paused before its first line. If it must finish and cannot, the run fails as a deadlock.
     * @param {string} name
     * @param {() => unknown} body
     * @param {{mustFinish?: boolean}} [options]
     */
    spawn(name: string, body: () => unknown, { mustFinish }?: {
        mustFinish?: boolean;
    }): void;
    /** The name of the task on whose behalf the calling code runs. */
    get task(): string | undefined;
    /**
     * Waits as input or output would, until the move `Run name`.
     * @param {string} [name] The calling task's, unless given.
     */
    pause(name?: string): Promise<void>;
    /**
     * Calls `hook` as the method is entered.
     * @template {object} T
     * @param {T} object An instance, a prototype or a CommonJS module.
     * @param {keyof T & string} method
     * @param {(call: Call) => void} hook
     */
    onCall<T extends object>(object: T, method: keyof T & string, hook: (call: Call) => void): void;
    /**
     * Calls `hook` as the method returns or its promise is fulfilled, but not when it throws.
     * @template {object} T
     * @param {T} object
     * @param {keyof T & string} method
     * @param {(call: Call) => void} hook
     */
    onReturn<T extends object>(object: T, method: keyof T & string, hook: (call: Call) => void): void;
    /**
     * Holds back the result of an async method that does input or output, until the move `Run task`.
     * @template {object} T
     * @param {T} object
     * @param {keyof T & string} method
     */
    pauseAfter<T extends object>(object: T, method: keyof T & string): void;
    #private;
}
