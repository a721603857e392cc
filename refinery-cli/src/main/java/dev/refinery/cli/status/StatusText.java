package dev.refinery.cli.status;

import dev.refinery.cli.terminal.TextTable;
import dev.refinery.model.Printable;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** A status as lines for a terminal or a pager. */
public final class StatusText {
  public static final List<String> HEADER =
      List.of("table", "rows", "changed", "lag", "rejected", "orphans", "held");
  public static final String LEFTOVERS = "No longer in the project";

  private static final Set<String> LEFT_ALIGNED = Set.of("table", "lag");

  private StatusText() {}

  /** One line for each problem, or one that says there is none. */
  public static void printProblems(Status status, PrintWriter out) {
    status
        .problems()
        .forEach(problem -> out.println(problem.kind().word() + ": " + problem.message()));
    if (status.healthy()) {
      out.println("Healthy.");
    }
  }

  /** Every table, then its rejects and orphans, then the problems. */
  public static void print(Status status, PrintWriter out) {
    if (!status.tables().isEmpty()) {
      out.println(status.project() + ": " + StatusPhrases.position(status));
      out.println();
      printTables(status, out);
      printSection("Rejects", status.tables().stream().flatMap(StatusText::rejects).toList(), out);
      printSection("Orphans", status.tables().stream().flatMap(StatusText::orphans).toList(), out);
      printSection(LEFTOVERS, leftovers(status), out);
      out.println();
    }
    printProblems(status, out);
  }

  private static void printTables(Status status, PrintWriter out) {
    TextTable text = new TextTable(HEADER, column -> !LEFT_ALIGNED.contains(HEADER.get(column)));
    status.tables().forEach(table -> text.add(cells(table, status)));
    text.print(out);
  }

  /** A table's line under {@link #HEADER}. */
  public static List<String> cells(Status.Table table, Status status) {
    LongFunction<String> count = number -> number == 0 ? "" : StatusPhrases.count(number, table);
    return List.of(
        table.name(),
        StatusPhrases.rows(table),
        StatusPhrases.ago(table.changedAt(), status),
        StatusPhrases.lag(table, status),
        count.apply(table.rejected()),
        count.apply(table.orphaned()),
        count.apply(table.heldRows()));
  }

  public static List<String> leftovers(Status status) {
    return status.leftovers().stream()
        .map(left -> "%s, a former %s: refinery drop %1$s".formatted(left.name(), left.kind()))
        .toList();
  }

  private static Stream<String> rejects(Status.Table table) {
    return table.rejects().stream()
        .flatMap(
            reject ->
                Stream.concat(
                    Stream.of(
                        table.name() + ", " + StatusPhrases.describe(reject, table),
                        "  " + StatusPhrases.sample(reject)),
                    Stream.ofNullable(reject.payload()).map(payload -> "  " + payload)));
  }

  private static Stream<String> orphans(Status.Table table) {
    return table.orphans().stream()
        .map(orphans -> table.name() + ": " + StatusPhrases.describe(orphans));
  }

  private static void printSection(String title, List<String> lines, PrintWriter out) {
    if (!lines.isEmpty()) {
      out.println();
      out.println(title);
      lines.forEach(line -> out.println("  " + Printable.of(line)));
    }
  }
}
