package dev.refinery.cli.check;

import dev.refinery.batch.test.TestPlanner;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.TestCase;
import dev.refinery.model.yaml.ProblemPrinter;
import dev.refinery.model.yaml.TestReader;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One call of {@code check}. It needs no broker, takes no lock, and writes nothing. */
public final class Check {

  private final Workspace workspace;
  private final Terminal terminal;
  private final String options;

  /** {@code options} are those that the next command needs too, each after a space. */
  public Check(Workspace workspace, Terminal terminal, String options) {
    this.workspace = workspace;
    this.terminal = terminal;
    this.options = options;
  }

  /**
   * Returns the exit status, or throws all of the project's mistakes.
   *
   * @param problems has those of the project file
   */
  public int execute(Problems problems) throws IOException {
    try (UserFunctions functions = UserFunctions.load(workspace.project(), problems);
        Lake lake = openLake(problems)) {
      return execute(functions, lake.frozen(), problems);
    } catch (RuntimeException e) {
      // Whatever else failed may be down to a mistake that is known.
      if (!problems.isEmpty()) {
        terminal.failure("The check ended early", e);
      }
      problems.throwIfAny();
      throw e;
    }
  }

  private Lake openLake(Problems problems) {
    boolean hasProfile = workspace.profileName() != null;
    // A profile that was not read whole could lead to the wrong catalog.
    if (hasProfile && !problems.isEmpty()) {
      return LakeAddress.NOWHERE.open();
    }
    return workspace.openLakeOrNone();
  }

  private int execute(UserFunctions functions, Lake stored, Problems problems) throws IOException {
    Project project = RecordedColumns.withDatabaseKeys(stored, workspace.project());
    Sources sources = new Sources(project, stored.dryRun(), problems, terminal);
    SchemaScan scan = sources.scan();
    List<TestCase> tests =
        problems.attempt(() -> TestReader.read(project, problems)).orElse(List.of());

    List<Advice> advice = new ArrayList<>(sources.advice());
    if (problems.isEmpty()) {
      advice.addAll(StrayFiles.of(project));
    }
    ProjectGraph plans;
    try {
      plans =
          new ProjectPlanner(functions, stored)
              .plan(project, scan.columns(), scan.traits(), problems);
      checkTests(project, functions, stored, tests);
    } catch (RefineryException mistakes) {
      advice.forEach(terminal::advise);
      sources.refusals().forEach(refusal -> terminal.say("error: " + refusal));
      throw mistakes;
    }
    DryRun dryRun = new DryRun(workspace, functions, stored, plans, scan);
    List<String> changes = new Changes(project, stored, plans, sources).lines();
    changes.forEach(this::print);
    dryRun.lines().forEach(this::print);
    advice.forEach(terminal::advise);
    plans.advice().forEach(terminal::advise);
    dryRun.advice().forEach(terminal::advise);
    List<String> errors = new ArrayList<>(waits(project, plans.waiting(), sources));
    errors.addAll(sources.refusals());
    errors.addAll(dryRun.refusals());
    errors.forEach(error -> terminal.say("error: " + error));

    String next = "refinery " + dryRun.command() + options;
    if (!errors.isEmpty()) {
      print("Nothing has changed. A run would stop short, for the reasons above, and exit 1.");
    } else if (changes.isEmpty() && dryRun.lines().isEmpty()) {
      print("No mistakes, no new files, and nothing to build again.");
    } else {
      print("No mistakes. Nothing has changed yet. To go ahead: " + next);
    }
    return errors.isEmpty() ? 0 : 1;
  }

  /** Only in a sound project, as its mistakes would show in its tests again. */
  private static void checkTests(
      Project project, UserFunctions functions, Lake stored, List<TestCase> tests) {
    Problems problems = new Problems();
    TestPlanner planner = new TestPlanner(project, functions, stored, tests, problems);
    tests.forEach(planner::plan);
    problems.throwIfAny();
  }

  /** What is missing from a source whose records are out of sight may well be among them. */
  private List<String> waits(Project project, List<Waiting> waiting, Sources sources) {
    ProblemPrinter printer = new ProblemPrinter(project.folder());
    List<String> unseen = sources.unseen();
    if (!unseen.isEmpty()) {
      terminal.advise(
          AdviceCode.UNSEEN_RECORDS.of(
              "check reads no topic and no database, so of %s it knows only the pins. What depends on other columns is checked by the first run."
                  .formatted(String.join(", ", unseen))));
    }
    return waiting.stream()
        .filter(it -> !it.causes().isEmpty() || (unseen.isEmpty() && !sources.isEmpty(it.table())))
        .flatMap(table -> table.messages(printer).stream())
        .toList();
  }

  private void print(String line) {
    terminal.endProgress();
    terminal.out().println(terminal.hideSecretsIn(line));
  }
}
