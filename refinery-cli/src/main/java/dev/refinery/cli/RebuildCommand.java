package dev.refinery.cli;

import com.google.common.base.Joiner;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import dev.refinery.supervisor.control.RunRequest;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description =
        "Run, deriving sources and all that depends on them again from the raw layer. A table that"
            + " is named takes in its inputs' newer fields.",
    footer = {"refinery rebuild", "refinery rebuild line_items products", "refinery rebuild sales"})
final class RebuildCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(paramLabel = "SOURCE|TABLE", description = "Default: every source.")
  List<String> named = new ArrayList<>();

  RebuildCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Workspace workspace = options.open(terminal, "run");
    List<String> sources = workspace.project().sources().stream().map(Source::name).toList();
    Set<String> fromRaw = new HashSet<>(named.isEmpty() ? sources : List.of());
    Set<TableName> tables = new HashSet<>();
    Multimap<String, TableName> known = tablesByName(workspace.project());
    for (String name : named) {
      if (sources.contains(name)) {
        fromRaw.add(name);
      } else if (known.get(name).size() == 1) {
        tables.addAll(known.get(name));
      } else if (known.containsKey(name)) {
        throw RefineryException.invalid(
            "Several consumers have a table %s. Name one: %s."
                .formatted(name, Joiner.on(", ").join(known.get(name))));
      } else {
        throw RefineryException.invalid(
            "There is no source or table \"%s\". The sources are %s.%s"
                .formatted(
                    name,
                    String.join(", ", sources),
                    Spelling.didYouMean(
                        name, Stream.concat(sources.stream(), known.keySet().stream()).toList())));
      }
    }
    RunRequest request = new RunRequest(false, fromRaw, tables);
    return RunCommand.run(workspace, terminal, /* follow= */ false, /* takeOver= */ false, request);
  }

  /** By their bare and their full names, and a consumer's as {@code consumer.table} too. */
  private static Multimap<String, TableName> tablesByName(Project project) {
    Multimap<String, TableName> tables = LinkedHashMultimap.create();
    for (DerivedTable table : project.definitions()) {
      TableName name = TableName.phaseOne(project.name(), table.name());
      List.of(table.name(), name.toString()).forEach(spelling -> tables.put(spelling, name));
    }
    for (Consumer consumer : project.consumers()) {
      for (DerivedTable table : consumer.definitions()) {
        TableName name = TableName.ofConsumer(project.name(), consumer.name(), table.name());
        List.of(table.name(), consumer.name() + "." + table.name(), name.toString())
            .forEach(spelling -> tables.put(spelling, name));
      }
    }
    return tables;
  }
}
