package dev.refinery.cli;

import dev.refinery.batch.verify.Verdict;
import dev.refinery.batch.verify.Verifier;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.lake.Lake;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = "Work out every table again in batch, from the raw layer, and compare.",
    footer = {"refinery verify", "refinery verify -p examples/retail --profile prod"})
final class VerifyCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  VerifyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Workspace workspace = options.open(terminal, "verify");
    try (Lake lake = workspace.openLake();
        UserFunctions functions = UserFunctions.load(workspace.project())) {
      List<Verdict> verdicts = new Verifier(workspace, functions, lake).verify(terminal);
      terminal.endProgress();
      for (Verdict verdict : verdicts) {
        terminal.out().println((verdict.agrees() ? "ok      " : "DIFFERS ") + verdict.text());
      }
      long differing = verdicts.stream().filter(verdict -> !verdict.agrees()).count();
      terminal
          .out()
          .println(
              differing == 0
                  ? "Every table%s equals the batch answer."
                      .formatted(
                          verdicts.stream().anyMatch(Verdict::isLeftOut)
                              ? " that is not paused"
                              : "")
                  : differing + " of " + verdicts.size() + " checks failed.");
      return differing == 0 ? 0 : 1;
    }
  }
}
