export type Move = import("./encoding.js").Move;
export type DriverClass = typeof import("./driver.js").Driver;
export class Session {
    /** @param {DriverClass} driverClass */
    constructor(driverClass: DriverClass);
    /** @param {any} request */
    answer(request: any): Promise<{
        events: {
            action: string;
            args: unknown[];
        }[];
        state: any;
        moves: import("./encoding.js").Move[];
        blocked: string[];
        pauses: string[];
        failure: import("./blame.js").Failure | undefined;
    } | {
        declares: {
            knobs: Record<string, unknown[]>;
            weights: Record<string, number>;
            faults: string[];
            pauses: string[];
            patched: string[];
            run: boolean;
        } | undefined;
        events: {
            action: string;
            args: unknown[];
        }[];
        state: any;
        moves: import("./encoding.js").Move[];
        blocked: string[];
        pauses: string[];
        failure: import("./blame.js").Failure | undefined;
        replies?: undefined;
    } | {
        replies: {
            events: {
                action: string;
                args: unknown[];
            }[];
            state: any;
            moves: import("./encoding.js").Move[];
            blocked: string[];
            pauses: string[];
            failure: import("./blame.js").Failure | undefined;
        }[];
    }>;
    #private;
}
