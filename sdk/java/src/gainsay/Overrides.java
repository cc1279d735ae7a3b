package gainsay;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

/** Lists the target's methods that the classes within a driver override, so that a finding can disclose them. */
final class Overrides {
    private Overrides() {}

    static Set<String> within(Class<?> driver) {
        Set<String> overridden = new TreeSet<>();
        for (Class<?> member : driver.getNestMembers()) {
            for (Class<?> base = member.getSuperclass(); isTargets(base, driver); base = base.getSuperclass()) {
                for (Method method : base.getDeclaredMethods()) {
                    if (!Modifier.isAbstract(method.getModifiers()) && declares(member, method)) {
                        overridden.add(base.getSimpleName() + "." + method.getName());
                    }
                }
            }
        }
        return overridden;
    }

    private static boolean isTargets(Class<?> base, Class<?> driver) {
        return base != null && base.getClassLoader() == driver.getClassLoader() && !base.isNestmateOf(driver);
    }

    private static boolean declares(Class<?> member, Method method) {
        return Arrays.stream(member.getDeclaredMethods())
                .filter(own -> own.getName().equals(method.getName()))
                .anyMatch(own -> Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }
}
