export type Failure = {
    kind: string;
    message: string;
    file?: string;
    line?: number;
};
/** @typedef {{kind: string, message: string, file?: string, line?: number}} Failure */
/** A mistake in the driver. */
export class DriverError extends Error {
}
/**
 * A stack trace without the SDK's frames or Node's.
 * @param {unknown} error
 */
export function describe(error: unknown): string;
/**
 * The protocol's `failure` if the innermost frame in the repository is the target's.
 * @param {unknown} error
 * @returns {Failure | undefined}
 */
export function failureOf(error: unknown): Failure | undefined;
