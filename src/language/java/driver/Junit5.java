package grader;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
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
                if (id.startsWith("[engine:") && Suite.isBuilt(UniqueId.parse(id).getSegments().get(1).getValue())) {
                    selectors.add(DiscoverySelectors.selectUniqueId(id));
                }
            }
        }
        LauncherConfig onlyJupiter = LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .enableTestExecutionListenerAutoRegistration(false)
                .addTestEngines(new org.junit.jupiter.engine.JupiterTestEngine())
                .build();
        LauncherFactory.create(onlyJupiter).execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .build(), this);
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
            suite.say("begin", test.getUniqueId(), name);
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
