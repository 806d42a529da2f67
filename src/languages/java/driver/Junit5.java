package grader;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5. A test's id is JUnit's unique one, which also tells one run of a parameterized test. */
public final class Junit5 implements Suite.Runner, TestExecutionListener {
    private final Map<String, String> names = new HashMap<>();
    private Suite suite;

    static final class Example {
        @org.junit.jupiter.api.Test
        void fails() {
            org.junit.jupiter.api.Assertions.assertEquals(1, 2);
        }
    }

    @Override
    public Class<?> example() {
        return Example.class;
    }

    @Override
    public void run(Suite reports, List<Class<?>> classes) {
        suite = reports;
        List<DiscoverySelector> selectors = new ArrayList<>();
        if (suite.wanted == null) {
            for (Class<?> type : classes) {
                selectors.add(DiscoverySelectors.selectClass(type));
            }
        } else {
            for (String id : suite.wanted) {
                if (id.startsWith("[engine:") && isBuilt(UniqueId.parse(id).getSegments().get(1))) {
                    selectors.add(DiscoverySelectors.selectUniqueId(id));
                }
            }
        }
        LauncherConfig config = LauncherConfig.builder().enableTestExecutionListenerAutoRegistration(false).build();
        // Every engine on the class path finds its tests, but for the two that would run other runners' tests again.
        LauncherFactory.create(config).execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                .filters(EngineFilter.excludeEngines("junit-vintage", "junit-platform-suite"))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .build(), this);
    }

    private static boolean isBuilt(UniqueId.Segment outermost) {
        return !outermost.getType().equals("class") || Suite.isBuilt(outermost.getValue());
    }

    /** Those of the test's method. */
    private static List<Annotation> annotations(TestIdentifier test) {
        List<Annotation> annotations = new ArrayList<>();
        if (test.getSource().orElse(null) instanceof MethodSource) {
            MethodSource source = (MethodSource) test.getSource().get();
            try {
                Class<?> type = Class.forName(source.getClassName(), false, Junit5.class.getClassLoader());
                String types = source.getMethodParameterTypes();
                Method method = ReflectionSupport.findMethod(type, source.getMethodName(), types == null ? "" : types).orElse(null);
                if (method != null) {
                    annotations.addAll(Arrays.asList(method.getAnnotations()));
                }
            } catch (ClassNotFoundException absent) {
                // A dynamic test may name any source.
            }
        }
        return annotations;
    }

    /** "CalcTest.adds", and "CalcTest.adds[2]" for one of its runs. */
    private String name(TestIdentifier test) {
        String id = test.getUniqueId();
        TestSource source = test.getSource().orElse(null);
        String name = test.getDisplayName();
        int number = id.lastIndexOf(":#");
        if (number > id.lastIndexOf('[')) {
            name = names.get(test.getParentId().orElse("")) + "[" + id.substring(number + 2);
        } else if (source instanceof MethodSource) {
            name = names.get(test.getParentId().orElse("")) + "." + ((MethodSource) source).getMethodName();
        } else if (source instanceof ClassSource) {
            name = ((ClassSource) source).getClassName();
        }
        names.put(id, name);
        return name;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        String name = name(test);
        if (test.isTest()) {
            suite.begin(test.getUniqueId(), name, annotations(test));
        } else {
            suite.say("enter", test.getUniqueId());
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        suite.say("begin", test.getUniqueId(), name(test));
        suite.say("end", test.getUniqueId(), "skip");
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
            suite.fail(test.isTest() ? "end" : "broken", test.getUniqueId(),
                    result.getThrowable().orElse(new AssertionError()),
                    result.getStatus() == TestExecutionResult.Status.ABORTED);
        } else if (test.isTest()) {
            suite.say("end", test.getUniqueId(), "pass");
        } else {
            suite.say("enter", test.getParentId().orElse(""));
        }
    }
}
