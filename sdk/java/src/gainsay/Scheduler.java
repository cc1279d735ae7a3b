package gainsay;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Holds the threads of one run at gates, and lets one go at a time. */
final class Scheduler {
    private static final long GLANCE_NANOSECONDS = 100_000;
    /** Where the kernel cannot be asked, a thread is blocked once it has not run for this many glances. */
    private static final int BLIND_GLANCES = 100;

    private final List<Strand> strands = new CopyOnWriteArrayList<>();
    private final Queue<Strand> held = new ConcurrentLinkedQueue<>();
    private final Thread controller = Thread.currentThread();
    private final Consumer<Throwable> onError;
    private volatile Strand moving;
    private volatile boolean isOver;

    Scheduler(Consumer<Throwable> onError) {
        this.onError = onError;
    }

    Strand spawn(String name, StepDriver.Work body) {
        if (strands.stream().anyMatch(strand -> strand.getName().equals(name))) {
            throw new DriverError("two threads are named " + name);
        }
        Strand strand = new Strand(this, name, body);
        strands.add(strand);
        strand.start();
        return strand;
    }

    /** The threads that can run or, failing those, the end of a wait that has a time limit. */
    List<Move> moves() {
        List<Move> moves = having(Strand.Status.PAUSED).map(strand -> Move.of("Run", strand.getName())).toList();
        return moves.isEmpty() && hasTimedWait() ? List.of(Move.of("Tick")) : moves;
    }

    void make(Move move) {
        if (move.kind().equals("Tick")) {
            awaitTimeout();
        } else {
            String name = move.argument(0);
            resume(strands.stream().filter(strand -> strand.getName().equals(name)).findAny().orElseThrow());
        }
    }

    /** Lets the threads that a move woke go on, one after another, until each pauses, blocks or ends. */
    void settle() {
        awaitRest();
        while (!held.isEmpty()) {
            resume(held.remove());
        }
    }

    List<Strand> blocked() {
        return having(Strand.Status.RELEASED).filter(strand -> strand.mustFinish).toList();
    }

    /** Threads that deadlocked on monitors cannot be ended, and stay behind. */
    void end() throws InterruptedException {
        isOver = true;
        for (Strand strand : strands) {
            strand.interrupt();
            strand.release();
        }
        for (Strand strand : strands) {
            for (int wait = 0; wait < 1000 && strand.isAlive() && !strand.isAsleep(); wait++) {
                strand.join(1);
            }
        }
    }

    boolean isOver() {
        return isOver;
    }

    boolean isTurnOf(Strand strand) {
        return moving == strand && !isOver;
    }

    boolean isController() {
        return Thread.currentThread() == controller;
    }

    void hold(Strand strand) {
        held.add(strand);
    }

    void notice() {
        LockSupport.unpark(controller);
    }

    void fail(Throwable error) {
        onError.accept(error);
    }

    private void resume(Strand strand) {
        moving = strand;
        strand.release();
        awaitRest();
        moving = null;
    }

    private boolean hasTimedWait() {
        return having(Strand.Status.RELEASED).anyMatch(strand -> strand.getState() == Thread.State.TIMED_WAITING);
    }

    /** The JDK's own timed waits take real time, which the virtual clock then catches up with. */
    private void awaitTimeout() {
        long began = System.nanoTime();
        for (List<Object> before = progress(); hasTimedWait() && held.isEmpty() && before.equals(progress()); ) {
            LockSupport.parkNanos(10 * GLANCE_NANOSECONDS);
        }
        VirtualTime.advance(System.nanoTime() - began);
    }

    /** Returns once no thread has run between two glances at which all were asleep. */
    private void awaitRest() {
        List<Object> earlier = null;
        for (int stillGlances = 0; having(Strand.Status.RELEASED).findAny().isPresent(); ) {
            List<Object> now = having(Strand.Status.RELEASED).allMatch(Strand::isAsleep) ? progress() : null;
            stillGlances = now != null && now.equals(earlier) ? stillGlances + 1 : 0;
            boolean canAskKernel = having(Strand.Status.RELEASED).allMatch(Strand::isKnownToKernel);
            if (stillGlances >= (canAskKernel ? 2 : BLIND_GLANCES)) {
                return;
            }
            earlier = now;
            LockSupport.parkNanos(GLANCE_NANOSECONDS);
        }
    }

    /** Changes whenever a released thread runs. */
    private List<Object> progress() {
        List<Object> progress = new ArrayList<>();
        having(Strand.Status.RELEASED).forEach(strand -> {
            progress.add(strand);
            progress.add(ManagementFactory.getThreadMXBean().getThreadCpuTime(strand.getId()));
        });
        return progress;
    }

    private Stream<Strand> having(Strand.Status status) {
        return strands.stream().filter(strand -> strand.status == status);
    }
}
