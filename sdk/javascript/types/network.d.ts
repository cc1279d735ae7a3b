export type Move = import("./encoding.js").Move;
export type Node = string | number;
export type Fault = "Drop" | "Duplicate" | "Cut" | "Partition";
/**
 * One channel from each node to each node; the schedule decides what arrives, when, and what is lost.
 * A driver offers `moves()`, and passes those moves to `step()`.
 * @template [Message=any]
 */
export class Network<Message = any> {
    /**
     * @param {Iterable<Node>} nodes
     * @param {{fifo?: boolean, faults?: Fault[]}} [options] Cut lasts until Heal, and Partition until Rejoin.
     */
    constructor(nodes: Iterable<Node>, { fifo, faults }?: {
        fifo?: boolean;
        faults?: Fault[];
    });
    /**
     * The message is lost if the two are not connected.
     * @param {Node} from
     * @param {Node} to
     * @param {Message} message
     */
    send(from: Node, to: Node, message: Message): void;
    /**
     * Oldest first.
     * @param {Node} from
     * @param {Node} to
     */
    inFlight(from: Node, to: Node): Message[];
    /**
     * @param {Node} one
     * @param {Node} other
     */
    connected(one: Node, other: Node): boolean;
    /**
     * Loses everything on its way to or from a node, as when it crashes.
     * @param {Node} node
     */
    clear(node: Node): void;
    /** @param {Move} move */
    handles([kind]: Move): boolean;
    moves(): import("./encoding.js").Move[];
    /**
     * @param {Move} move
     * @returns {Message | undefined} The message that was delivered, dropped or duplicated.
     */
    step(move: Move): Message | undefined;
    #private;
}
