package grader;

import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which runs JUnit 3's tests too. */
public final class Junit4 extends RunListener implements Suite.Runner {
    /** What JUnit calls the one test of a class that it cannot set up. */
    private static final String SET_UP_ERROR = "initializationError";

    private final Set<String> begun = new HashSet<>();
    private Suite suite;
    private Class<?> running;
    private Failure failure;
    private boolean isSkip;

    public static final class Example {
        @org.junit.Test
        public void fails() {
            org.junit.Assert.assertEquals(1, 2);
        }
    }

    @Override
    public Class<?> example() {
        return Example.class;
    }

    private static boolean hasTests(Class<?> type) {
        RunWith runner = type.getAnnotation(RunWith.class);
        if (runner != null) {
            // The classes that these gather are run by themselves.
            return runner.value() != org.junit.runners.Suite.class && !runner.value().getSimpleName().equals("Enclosed");
        }
        for (Class<?> own = type; own != null; own = own.getSuperclass()) {
            for (Method method : own.getDeclaredMethods()) {
                if (method.isAnnotationPresent(org.junit.Test.class)) {
                    return true;
                }
            }
        }
        return junit.framework.TestCase.class.isAssignableFrom(type);
    }

    private static String id(Description test) {
        return test.getClassName() + "." + test.getMethodName();
    }

    private boolean isWanted(Description test) {
        for (Description child : test.getChildren()) {
            if (isWanted(child)) {
                return true;
            }
        }
        return test.isTest() && !begun.contains(id(test)) && (suite.wanted == null
                || SET_UP_ERROR.equals(test.getMethodName()) || suite.wanted.contains(Suite.escaped(id(test))));
    }

    private boolean wantsSome(Class<?> type) {
        for (String id : suite.wanted) {
            if (id.startsWith(type.getName() + ".") || id.startsWith(type.getName() + "$")) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void run(Suite reports, List<Class<?>> classes) {
        suite = reports;
        JUnitCore core = new JUnitCore();
        core.addListener(this);
        Filter filter = new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return isWanted(test);
            }

            @Override
            public String describe() {
                return "the wanted tests";
            }
        };
        for (Class<?> type : classes) {
            if (hasTests(type) && (suite.wanted == null || wantsSome(type))) {
                running = type;
                suite.say("enter", type.getName() + ".");
                core.run(Request.aClass(type).filterWith(filter));
            }
        }
    }

    private static boolean isWholeClass(Description test) {
        return test.getMethodName() == null || SET_UP_ERROR.equals(test.getMethodName());
    }

    @Override
    public void testStarted(Description test) {
        failure = null;
        if (!isWholeClass(test)) {
            begun.add(id(test));
            suite.say("begin", id(test), id(test));
        }
    }

    private void note(Failure next, boolean skips) {
        if (isWholeClass(next.getDescription())) {
            // A filter that leaves nothing is told as an error of its own.
            if (!next.getDescription().getClassName().equals(Filter.class.getName())) {
                suite.fail("broken", running.getName() + ".", next.getException(), skips);
            }
        } else if (failure == null) {
            failure = next;
            isSkip = skips;
        }
    }

    @Override
    public void testFailure(Failure next) {
        note(next, false);
    }

    @Override
    public void testAssumptionFailure(Failure next) {
        note(next, true);
    }

    @Override
    public void testIgnored(Description test) {
        String id = isWholeClass(test) ? test.getClassName() : id(test);
        suite.say("begin", id, id);
        suite.say("end", id, "skip");
    }

    @Override
    public void testFinished(Description test) {
        if (isWholeClass(test)) {
            return;
        } else if (failure == null) {
            suite.say("end", id(test), "pass");
        } else {
            suite.fail("end", id(test), failure.getException(), isSkip);
        }
    }
}
