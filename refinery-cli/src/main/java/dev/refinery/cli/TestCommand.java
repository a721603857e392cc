package dev.refinery.cli;

import dev.refinery.batch.test.PlannedTest;
import dev.refinery.batch.test.TestPlanner;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.lake.Lake;
import dev.refinery.model.Counts;
import dev.refinery.model.Place;
import dev.refinery.model.Printable;
import dev.refinery.model.Problems;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.TestCase;
import dev.refinery.model.yaml.TestReader;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "test",
    description = "Run the project's tests: given rows against expected rows, without Kafka.",
    footer = {"refinery test", "refinery test sales", "refinery test -p shop tests/sales.yaml"})
final class TestCommand implements Callable<Integer> {
  private static final int LINES_SHOWN_MAX = 50;
  private static final String INDENT = "        ";

  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(paramLabel = "NAME", description = "A test, a table or a test file. Default: all.")
  List<String> names = new ArrayList<>();

  TestCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Workspace workspace = options.open(terminal, "test");
    try (UserFunctions functions = UserFunctions.load(workspace.project())) {
      List<PlannedTest> plannedTests = plan(workspace, functions);
      int failed = 0;
      for (PlannedTest plannedTest : plannedTests) {
        List<String> differences =
            plannedTest.run(FlinkSettings.batchEnvironment(workspace, functions));
        print(plannedTest.test(), differences);
        failed += differences.isEmpty() ? 0 : 1;
      }
      String all = Counts.of(plannedTests.size(), "test");
      terminal.out().println(failed == 0 ? all + " passed." : failed + " of " + all + " failed.");
      return failed == 0 ? 0 : 1;
    }
  }

  private List<PlannedTest> plan(Workspace workspace, UserFunctions functions) throws IOException {
    Problems problems = new Problems();
    List<TestCase> all = TestReader.read(workspace.project(), problems);
    if (all.isEmpty() || !names.isEmpty()) {
      problems.throwIfAny();
    }
    List<TestCase> chosen = chosen(all, workspace.project().folder());
    try (Lake lake = workspace.openLakeOrNone()) {
      TestPlanner planner = new TestPlanner(workspace.project(), functions, lake, all, problems);
      List<PlannedTest> plannedTests =
          chosen.stream().flatMap(test -> planner.plan(test).stream()).toList();
      problems.throwIfAny();
      return plannedTests;
    }
  }

  private List<TestCase> chosen(List<TestCase> all, Path folder) {
    if (all.isEmpty()) {
      throw RefineryException.invalid(
          "The project has no tests. Write one in tests/NAME.yaml, with \"table\", \"given\" and"
              + " \"expect\" under its name; see docs/reference/testing.md.");
    }
    for (String name : names) {
      if (all.stream().noneMatch(test -> isCalled(test, name, folder))) {
        throw RefineryException.invalid(
            "No test, tested table or test file is called \"%s\".%s"
                .formatted(
                    name,
                    Spelling.didYouMean(
                        name, all.stream().flatMap(TestCommand::namesOf).toList())));
      }
    }
    return all.stream()
        .filter(
            test ->
                names.isEmpty() || names.stream().anyMatch(name -> isCalled(test, name, folder)))
        .toList();
  }

  private static boolean isCalled(TestCase test, String name, Path folder) {
    return namesOf(test).anyMatch(name::equals)
        || folder.resolve(test.place().file()).equals(Path.of(name).toAbsolutePath().normalize());
  }

  private static Stream<String> namesOf(TestCase test) {
    String table = test.table().text();
    String file = test.place().file();
    String fileName = String.valueOf(Path.of(file).getFileName());
    return Stream.of(
        test.name(),
        table,
        table.substring(table.indexOf('.') + 1),
        file,
        fileName,
        fileName.substring(0, fileName.lastIndexOf('.')));
  }

  private void print(TestCase test, List<String> differences) {
    List<String> lines = new ArrayList<>();
    Place place = test.place();
    lines.add(
        differences.isEmpty()
            ? "ok      " + test.name()
            : "FAILED  %s (%s:%d)".formatted(test.name(), place.file(), place.line()));
    differences.stream().limit(LINES_SHOWN_MAX).forEach(line -> lines.add(INDENT + line));
    if (differences.size() > LINES_SHOWN_MAX) {
      lines.add(INDENT + "and " + (differences.size() - LINES_SHOWN_MAX) + " more");
    }
    lines.forEach(line -> terminal.out().println(Printable.of(line)));
    terminal.out().flush();
  }
}
