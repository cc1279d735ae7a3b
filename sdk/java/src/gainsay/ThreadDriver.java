package gainsay;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/** Drives code that runs on threads. The move {@code Run t} lets one thread run until it pauses, blocks or ends. */
public abstract class ThreadDriver extends StepDriver {
    protected ThreadDriver() {}

    /** Adds a thread, paused before its first line. If it cannot finish, the run fails as a deadlock. */
    protected final void spawn(String name, Work body) {
        awaitTurn();
        run.scheduler.spawn(name, body);
    }

    /** The same for a thread that may wait for ever. */
    protected final void spawnDaemon(String name, Work body) {
        awaitTurn();
        run.scheduler.spawn(name, body).mustFinish = false;
    }

    /** Gives each job a thread that the schedule controls: name1, name2 and so on. */
    protected final Executor executor(String name) {
        AtomicInteger jobs = new AtomicInteger();
        return job -> spawnDaemon(name + jobs.incrementAndGet(), job::run);
    }

    /** The name of the calling thread. */
    protected final String task() {
        return Thread.currentThread().getName();
    }

    /** Lets other threads run. In setup, state and the driver's own moves it does nothing. */
    protected final void pause() {
        awaitTurn();
        if (Thread.currentThread() instanceof Strand strand) {
            strand.pause();
        }
    }

    /** Wraps something that the target calls, such as a store, so that threads pause after each of these methods. */
    protected final <T> T pauseAfter(Class<T> type, T real, String... methods) {
        List<String> pausing = List.of(methods);
        for (String name : pausing) {
            if (Arrays.stream(type.getMethods()).noneMatch(method -> method.getName().equals(name))) {
                throw new DriverError(type.getName() + " has no method " + name);
            }
            run.pauses.add("after " + type.getSimpleName() + "." + name);
        }
        InvocationHandler handler = (proxy, method, arguments) -> {
            Object result;
            try {
                method.trySetAccessible();
                result = method.invoke(real, arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
            if (pausing.contains(method.getName()) && Thread.currentThread() instanceof Strand) {
                awaitTurn();
                run.pausesReached.add("after " + type.getSimpleName() + "." + method.getName());
                pause();
            }
            return result;
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
