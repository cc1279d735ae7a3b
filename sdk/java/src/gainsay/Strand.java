package gainsay;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/** A thread that the schedule controls. */
final class Strand extends Thread {
    enum Status {
        /** At a gate, until the move that runs it. */
        PAUSED,
        /** In the target's hands: running, or blocked on one of its locks. */
        RELEASED,
        /** Woken by another thread's move, and waiting for that thread to stop. */
        HELD,
        DONE
    }

    /** Unwinds a thread whose run is over. */
    private static final class Abandoned extends Error {
        private static final long serialVersionUID = 1;
    }

    volatile Status status = Status.PAUSED;
    volatile boolean mustFinish = true;
    private final Scheduler scheduler;
    private final StepDriver.Work body;
    private final Semaphore gate = new Semaphore(0);
    /** Where Linux says whether the thread is asleep. Null elsewhere. */
    private volatile Path kernelStatus;

    Strand(Scheduler scheduler, String name, StepDriver.Work body) {
        super(name);
        this.scheduler = scheduler;
        this.body = body;
        setDaemon(true);
    }

    @Override
    public void run() {
        kernelStatus = findKernelStatus();
        try {
            passGate();
            body.run();
        } catch (Abandoned over) {
            return;
        } catch (Throwable error) {
            scheduler.fail(error);
        }
        status = Status.DONE;
        scheduler.notice();
    }

    void pause() {
        stopAs(Status.PAUSED);
    }

    /** Keeps the reports of a thread that another one woke behind those of the thread that moved. */
    void awaitTurn() {
        if (!scheduler.isTurnOf(this)) {
            scheduler.hold(this);
            stopAs(Status.HELD);
        }
    }

    void release() {
        status = Status.RELEASED;
        gate.release();
    }

    /** Java calls a thread waiting until it is back on a processor. The kernel knows as soon as it is woken. */
    boolean isAsleep() {
        if (getState() == State.RUNNABLE || gate.availablePermits() > 0) {
            return false;
        } else if (kernelStatus == null) {
            return true;
        }
        try {
            String fields = Files.readString(kernelStatus, StandardCharsets.ISO_8859_1);
            return fields.charAt(fields.lastIndexOf(')') + 2) == 'S';
        } catch (IOException hasEnded) {
            return false;
        }
    }

    boolean isKnownToKernel() {
        return kernelStatus != null;
    }

    private void stopAs(Status stopped) {
        status = stopped;
        scheduler.notice();
        passGate();
    }

    private void passGate() {
        if (!scheduler.isOver()) {
            gate.acquireUninterruptibly();
        }
        if (scheduler.isOver()) {
            throw new Abandoned();
        }
    }

    private static Path findKernelStatus() {
        try {
            return Path.of("/proc/thread-self/stat").toRealPath();
        } catch (IOException isNotLinux) {
            return null;
        }
    }
}
