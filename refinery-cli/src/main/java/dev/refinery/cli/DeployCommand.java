package dev.refinery.cli;

import com.google.common.collect.Maps;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.cli.terminal.TextTable;
import dev.refinery.k8s.Resources;
import dev.refinery.lake.Lake;
import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.supervisor.cluster.Deployable;
import dev.refinery.supervisor.cluster.SessionDeployment;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "deploy",
    description = "Run the project on a Flink cluster, or upgrade it there.",
    footer = {
      "refinery deploy --profile prod",
      "refinery deploy --profile prod --stop",
      "refinery deploy --profile prod --kubernetes"
    })
final class DeployCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Option(names = "--stop", description = "Stop the project's jobs on the session cluster.")
  boolean stop;

  @Option(
      names = "--kubernetes",
      description = "Print resources for the Flink Kubernetes Operator, and submit nothing.")
  boolean kubernetes;

  DeployCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    if (kubernetes) {
      if (stop) {
        throw RefineryException.invalid(
            "--stop is for a session cluster. On Kubernetes, delete the FlinkDeployments with"
                + " kubectl.");
      }
      terminal
          .out()
          .print(Resources.render(options.folder, options.profile, terminal.environment()));
      return 0;
    }
    Workspace workspace = options.open(terminal, "deploy");
    Deployable.require(workspace);
    try (Lake lake = workspace.openLake();
        SessionDeployment deployment = new SessionDeployment(workspace, lake, terminal)) {
      if (stop) {
        deployment.stop();
        return 0;
      }
      // What the supervisor would refuse is refused while the running jobs are still untouched.
      try (UserFunctions functions = UserFunctions.load(workspace.project())) {
        ProjectGraph plans = new ProjectPlanner(functions, lake).planAsStored(workspace.project());
        // Only a warning, as the cluster may reach what this machine cannot.
        plans.consumers().forEach(plan -> plan.delivery().unreachable().forEach(terminal::advise));
      }
      return print(deployment.deploy(variablesOf(workspace)), workspace);
    }
  }

  /** Returns the exit status. */
  private int print(SessionDeployment.Outcome outcome, Workspace workspace) {
    if (!outcome.problems().isEmpty()) {
      outcome.problems().forEach(problem -> terminal.say("error: " + problem));
      terminal.say("The project is deployed, and keeps trying. To stop it: refinery deploy --stop");
      return 1;
    }
    if (!outcome.submitted()) {
      terminal.say("This project is deployed already, so nothing was started again.");
    }
    terminal.endProgress();
    TextTable table = new TextTable(List.of("job", "state", "id"), column -> false);
    outcome.jobs().forEach(job -> table.add(List.of(job.name(), job.state(), job.id())));
    table.print(terminal.out());
    if (outcome.submitted()) {
      terminal.say(
          "Consumers start after phase 1's first commit. To land files and wait for all of them:"
              + " refinery run --profile "
              + workspace.profileName());
    }
    return 0;
  }

  /** Only those that this profile reads leave the machine. */
  private Map<String, String> variablesOf(Workspace workspace) {
    Map<String, String> used = new TreeMap<>();
    Map<String, String> watched =
        Maps.transformEntries(
            terminal.environment(),
            (name, value) -> {
              used.put(name, value);
              return value;
            });
    ProjectReader.read(workspace.project().folder(), watched, workspace.profileName());
    return used;
  }
}
