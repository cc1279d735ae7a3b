use std::collections::BTreeSet;

use gainsay_sdk::{Declarations, Driver, Fault, Move, Network, Setup, Value, emit, json};
use omnipaxos::messages::Message;
use omnipaxos::messages::sequence_paxos::PaxosMsg;
use omnipaxos::storage::{Entry, NoSnapshot};
use omnipaxos::util::LogEntry;
use omnipaxos::{ClusterConfig, OmniPaxos, ServerConfig};
use omnipaxos_storage::memory_storage::MemoryStorage;

const NODES: [u64; 3] = [1, 2, 3];

#[derive(Clone, Debug)]
struct Command(u32);

impl Entry for Command {
    type Snapshot = NoSnapshot;
}

type Server = OmniPaxos<Command, MemoryStorage<Command>>;

fn ballot(server: &Server) -> u64 {
    let promise = server.get_promise();
    if promise.pid == 0 { 0 } else { 3 * (u64::from(promise.n) - 1) + promise.pid }
}

fn log(server: &Server) -> Vec<u32> {
    let value = |entry| match entry {
        LogEntry::Decided(Command(value)) | LogEntry::Undecided(Command(value)) => value,
        _ => unreachable!("nothing is compacted"),
    };
    server.read_entries(..).unwrap_or_default().into_iter().map(value).collect()
}

fn outgoing(server: &mut Server) -> Vec<Message<Command>> {
    server.outgoing_messages()
}

struct Cluster {
    servers: Vec<Server>,
    network: Network<Message<Command>>,
    unproposed: Vec<u32>,
    appended: BTreeSet<u32>,
    won: BTreeSet<u64>,
}

impl Cluster {
    /// Makes one call on a server, sends what comes out, and reports what the server did.
    fn call(&mut self, node: u64, sender: u64, call: impl FnOnce(&mut Server)) {
        let server = &mut self.servers[node as usize - 1];
        let (old_ballot, old_decided) = (ballot(server), server.get_decided_idx());
        call(server);
        let messages = outgoing(server);
        let sends = |is_wanted: fn(&PaxosMsg<Command>) -> bool| {
            messages.iter().any(|message| matches!(message, Message::SequencePaxos(sent) if is_wanted(&sent.msg)))
        };
        let (is_owner, has_decided) = (server.get_promise().pid == node, server.get_decided_idx() != old_decided);
        if ballot(server) != old_ballot {
            if is_owner { emit!("Prepare", node) } else { emit!("Promise", node, sender) }
        } else if sends(|sent| matches!(sent, PaxosMsg::AcceptSync(_))) && self.won.insert(old_ballot) {
            emit!("Adopt", node, sender);
        } else if sends(|sent| matches!(sent, PaxosMsg::Accepted(_))) || has_decided {
            emit!(if is_owner { "Decide" } else { "Follow" }, node);
        }
        for value in log(server).into_iter().filter(|value| self.appended.insert(*value)) {
            emit!("Extend", node, value);
        }
        messages.into_iter().for_each(|message| self.network.send(node, message.get_receiver(), message));
    }

    fn deliver(&mut self, delivery: &Move) {
        if let Some(message) = self.network.step(delivery) {
            self.call(message.get_receiver(), message.get_sender(), |server| server.handle_incoming(message));
        }
    }

    /// A heartbeat arrives as soon as nothing is ahead of it on its link. That keeps schedules short.
    fn deliver_heartbeats(&mut self) {
        let links = || NODES.into_iter().flat_map(|from| NODES.map(|to| (from, to)));
        while let Some((from, to)) =
            links().find(|(from, to)| matches!(self.network.in_flight(from, to).front(), Some(Message::BLE(_))))
        {
            self.deliver(&Move::new("Deliver").with(from).with(to));
        }
    }
}

impl Driver for Cluster {
    fn declare(declarations: &mut Declarations) {
        declarations.weight("Deliver", 3.0).weight("Propose", 0.2).weight("Partition", 0.15).weight("Rejoin", 0.3);
    }

    fn setup(setup: &Setup) -> Self {
        let server = |pid| {
            let cluster = ClusterConfig { configuration_id: 1, nodes: NODES.to_vec(), ..Default::default() };
            // Every tick ends a round of heartbeats, and nothing is ever resent.
            let (election_tick_timeout, resend_message_tick_timeout, buffer_size) = (1, u64::MAX, 8);
            let own = ServerConfig { pid, election_tick_timeout, resend_message_tick_timeout, buffer_size, ..Default::default() };
            cluster.build_for_server(own, MemoryStorage::default()).unwrap()
        };
        let network = Network::new(NODES).with_faults(&[Fault::Partition]);
        let (appended, won) = Default::default();
        Self { servers: NODES.map(server).into(), network, unproposed: setup.constant("Values"), appended, won }
    }

    fn moves(&self) -> Vec<Move> {
        let mut moves = self.network.moves();
        moves.extend(NODES.map(|node| Move::new("Tick").with(node)));
        moves.extend(NODES.iter().filter(|_| !self.unproposed.is_empty()).map(|node| Move::new("Propose").with(node)));
        moves
    }

    fn step(&mut self, chosen: &Move) {
        let node = chosen.argument(0);
        match chosen.kind() {
            "Tick" => self.call(node, node, Server::tick),
            "Propose" => {
                let command = Command(self.unproposed.remove(0));
                self.call(node, node, |server| server.append(command).unwrap());
            }
            _ => self.deliver(chosen),
        }
        for peer in NODES.into_iter().filter(|peer| chosen.kind() == "Rejoin" && *peer != node) {
            if self.network.connected(node, peer) {
                self.call(node, node, |server| server.reconnected(peer));
                self.call(peer, peer, |server| server.reconnected(node));
            }
        }
        self.deliver_heartbeats();
    }

    fn state(&self) -> Value {
        let each = |read: fn(&Server) -> Value| self.servers.iter().map(read).collect::<Value>();
        json!({
            "promised": each(|server| ballot(server).into()),
            "log": each(|server| log(server).into()),
            "decided": each(|server| server.get_decided_idx().into()),
        })
    }
}

fn main() -> std::io::Result<()> {
    gainsay_sdk::serve::<Cluster>()
}
