package grader;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runners.Parameterized;

/**
 * JUnit 4, which runs JUnit 3's tests too. The name of a parameterized test may hold what a student's toString gives,
 * so its id has its number in place of its parameters.
 */
public final class Junit4 extends RunListener implements Suite.Runner {
    /** What JUnit calls the one test of a class that it cannot set up. */
    private static final String SET_UP_ERROR = "initializationError";

    /** The ids of the tests that JUnit has started or skipped. */
    private final Set<String> begun = new HashSet<>();
    /** The ids of the running class's tests. Tests of one name have equal descriptions, and take their ids in turn. */
    private final Map<Description, Deque<String>> ids = new HashMap<>();
    /** The running class, and those that it gathers. */
    private final Set<String> runningClasses = new LinkedHashSet<>();
    private Suite suite;
    private String runningTest;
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

    /** Whether the class runs other classes' tests. */
    private static boolean gathers(Class<?> type) {
        RunWith runner = type.getAnnotation(RunWith.class);
        if (runner != null) {
            return org.junit.runners.Suite.class.isAssignableFrom(runner.value())
                    && !Parameterized.class.isAssignableFrom(runner.value());
        }
        for (Method method : type.getMethods()) {
            if (method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())
                    && junit.framework.Test.class.isAssignableFrom(method.getReturnType())) {
                return true;
            }
        }
        return false;
    }

    /** Whether the tests that a class gathers may rest on what it prepares for them. */
    private static boolean prepares(Class<?> type) {
        for (Field field : type.getFields()) {
            if (field.isAnnotationPresent(org.junit.ClassRule.class)) {
                return true;
            }
        }
        for (Method method : type.getMethods()) {
            if (method.isAnnotationPresent(org.junit.BeforeClass.class) || method.isAnnotationPresent(org.junit.ClassRule.class)) {
                return true;
            }
        }
        return !type.isAnnotationPresent(RunWith.class);
    }

    /** JUnit 4 runs the classes that it is given, and fails a helper for its lack of tests. These are the ones it takes. */
    private static boolean hasTests(Class<?> type) {
        RunWith runner = type.getAnnotation(RunWith.class);
        if (runner != null) {
            // That one runs JUnit 5's tests, which have a runner of their own here.
            return !runner.value().getSimpleName().equals("JUnitPlatform");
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

    private static String name(Description test) {
        return test.getMethodName() == null ? test.getClassName() : test.getClassName() + "." + test.getMethodName();
    }

    /** Gives an id to each test under `node`. `counts` has how many runs of each method were seen. */
    private void addIds(Description node, Map<String, Integer> counts) {
        if (node.getMethodName() == null) {
            // A class that is gathered twice has the same tests both times.
            counts.keySet().removeIf(method -> method.startsWith(node.getClassName() + "."));
        }
        for (Description child : node.getChildren()) {
            addIds(child, counts);
        }
        if (node.isTest()) {
            String id = name(node);
            if (node.getMethodName() != null) {
                String method = node.getClassName() + "." + node.getMethodName().split("[^\\p{javaJavaIdentifierPart}]", 2)[0];
                int count = counts.merge(method, 1, Integer::sum);
                id = count == 1 && method.equals(id) ? id : method + "[#" + count + "]";
                runningClasses.add(node.getClassName());
            }
            ids.computeIfAbsent(node, same -> new ArrayDeque<>()).add(id);
        }
    }

    private String takeId(Description test) {
        Deque<String> left = ids.get(test);
        String id = left == null || left.isEmpty() ? name(test) : left.remove();
        begun.add(id);
        return id;
    }

    private boolean isWanted(Description node) {
        for (Description child : node.getChildren()) {
            if (isWanted(child)) {
                return true;
            }
        }
        for (String id : ids.getOrDefault(node, new ArrayDeque<>())) {
            if (!begun.contains(id) && (suite.wanted == null || suite.wanted.contains(Suite.escaped(id)))) {
                return true;
            }
        }
        return SET_UP_ERROR.equals(node.getMethodName());
    }

    /** It is asked first, since JUnit's description of a class may already run the student's code. */
    private boolean wantsSome(Class<?> type) {
        boolean mayHaveAny = gathers(type);
        for (String id : suite.wanted) {
            if (!begun.contains(id) && !id.startsWith("[")
                    && (mayHaveAny || id.startsWith(type.getName() + ".") || id.startsWith(type.getName() + "$"))) {
                return true;
            }
        }
        return false;
    }

    /**
     * Each test runs once. A class that gathers others goes first if it prepares anything for them. Else it goes last,
     * for those that lie in a jar, so that one class's crash costs no other its tests.
     */
    private static List<Class<?>> inOrder(List<Class<?>> classes) {
        List<Class<?>> first = new ArrayList<>();
        List<Class<?>> plain = new ArrayList<>();
        List<Class<?>> last = new ArrayList<>();
        for (Class<?> type : classes) {
            if (gathers(type)) {
                (prepares(type) ? first : last).add(type);
            } else if (hasTests(type)) {
                plain.add(type);
            }
        }
        first.addAll(plain);
        first.addAll(last);
        return first;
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
        for (Class<?> type : inOrder(classes)) {
            if (suite.wanted == null || wantsSome(type)) {
                suite.say("enter", type.getName() + ".");
                Runner runner = Request.aClass(type).getRunner();
                ids.clear();
                runningClasses.clear();
                runningClasses.add(type.getName());
                addIds(runner.getDescription(), new HashMap<>());
                if (isWanted(runner.getDescription())) {
                    core.run(Request.runner(runner).filterWith(filter));
                }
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
            runningTest = takeId(test);
            suite.begin(runningTest, name(test), test.getAnnotations());
        }
    }

    private void note(Failure next, boolean skips) {
        String failed = next.getDescription().getClassName();
        if (!isWholeClass(next.getDescription())) {
            if (failure == null) {
                failure = next;
                isSkip = skips;
            }
            return;
        }
        // The first is the class that was run, whose failure is that of all it gathers.
        boolean isMember = runningClasses.contains(failed) && !failed.equals(runningClasses.iterator().next());
        for (String type : runningClasses) {
            if (!isMember || type.equals(failed)) {
                suite.fail("broken", type + ".", next.getException(), skips);
            }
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
        String id = takeId(test);
        suite.say("begin", id, name(test));
        suite.say("end", id, "skip");
    }

    @Override
    public void testFinished(Description test) {
        if (isWholeClass(test)) {
            return;
        } else if (failure == null) {
            suite.say("end", runningTest, "pass");
        } else {
            suite.fail("end", runningTest, failure.getException(), isSkip);
        }
    }
}
