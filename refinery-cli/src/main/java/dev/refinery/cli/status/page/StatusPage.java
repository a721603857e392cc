package dev.refinery.cli.status.page;

import dev.refinery.cli.status.Status;
import dev.refinery.cli.status.StatusPhrases;
import dev.refinery.cli.status.StatusText;
import dev.refinery.model.Counts;
import dev.refinery.model.PositionColumns;
import java.io.IOException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The page of {@code status --html}. */
public final class StatusPage {
  static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final Status status;

  private StatusPage(Status status) {
    this.status = status;
  }

  /** The whole document. */
  public static String of(Status status) throws IOException {
    return new StatusPage(status).body().asDocument(status.project() + ": status");
  }

  private Markup body() {
    Markup main = Markup.of("main").add(header());
    if (!status.healthy()) {
      main.add(problems(status.problems()));
    }
    if (!status.tables().isEmpty()) {
      main.add(section("Lineage", Markup.of("div", "card scroll").add(LineageDrawing.of(status))));
      if (!status.commits().isEmpty()) {
        main.add(section("Commits", charts()));
      }
      main.add(section("Tables", Markup.of("div", "card scroll").add(overview())));
      status.jobs().forEach(job -> main.add(job(job)));
    }
    if (!status.leftovers().isEmpty()) {
      main.add(
          section(
              StatusText.LEFTOVERS,
              Markup.of("ul", "card")
                  .add(
                      StatusText.leftovers(status).stream()
                          .map(line -> Markup.of("li").text(line)))));
    }
    return Markup.of("body").add(main);
  }

  private Markup header() {
    String position = StatusPhrases.position(status);
    return Markup.of("header")
        .add(
            Markup.of("h1").text(status.project()),
            status.healthy()
                ? Markup.of("span", "badge good").text("Healthy")
                : Markup.of("span", "badge bad")
                    .text(Counts.of(status.problems().size(), "problem")),
            Markup.of("p", "quiet")
                .text(
                    "As of "
                        + TIME.format(status.at())
                        + (position.isEmpty() ? "" : ": " + position)));
  }

  private static Markup problems(List<Status.Problem> problems) {
    return Markup.of("ul", "problems")
        .add(
            problems.stream()
                .map(
                    problem ->
                        Markup.of("li")
                            .add(Markup.of("b").text(problem.kind().word()))
                            .text(" " + problem.message())));
  }

  private static Markup section(String title, Markup content) {
    return Markup.of("section").add(Markup.of("h2").text(title), content);
  }

  private Markup charts() {
    return Markup.of("div", "card")
        .add(
            Markup.of("div", "charts")
                .add(
                    CommitChart.of("Records taken in", status.commits(), Status.Volume::records),
                    CommitChart.of("Records rejected", status.commits(), Status.Volume::rejected)),
            CommitChart.legend(status.commits()));
  }

  private Markup overview() {
    return Markup.of("table", "overview")
        .add(
            Markup.of("thead")
                .add(
                    Markup.of("tr")
                        .add(StatusText.HEADER.stream().map(name -> Markup.of("th").text(name)))),
            Markup.of("tbody")
                .add(
                    status.tables().stream()
                        .map(
                            table ->
                                Markup.of("tr", status.problemsOf(table).isEmpty() ? "" : "trouble")
                                    .add(Markup.of("td").add(link(table.name())))
                                    .add(
                                        StatusText.cells(table, status).stream()
                                            .skip(1)
                                            .map(cell -> Markup.of("td").text(cell))))));
  }

  private Markup job(Status.Job job) {
    List<String> facts = new ArrayList<>();
    facts.add(
        job.commit() == null
            ? "No commit yet"
            : "Commit " + job.commit() + ", " + StatusPhrases.ago(job.committedAt(), status));
    if (job.commitsBehind() != null) {
      facts.add("lag: " + StatusPhrases.lag(job, status));
    }
    if (!job.destinations().isEmpty()) {
      facts.add("to: " + String.join(", ", job.destinations()));
    }
    return section(
        job.name().equals(Status.PHASE_ONE)
            ? "Sources and derived tables"
            : "Consumer " + job.name(),
        Markup.of("div")
            .add(Markup.of("p", "quiet facts").text(String.join(" · ", facts)))
            .add(status.tablesOf(job.name()).stream().map(this::table)));
  }

  private Markup table(Status.Table table) {
    Markup card =
        Markup.of("article", "card")
            .with("id", table.name())
            .add(Markup.of("h3").text(table.name()), facts(table));
    if (!status.problemsOf(table).isEmpty()) {
      card.add(problems(status.problemsOf(table)));
    }
    Markup beside = Markup.of("div");
    String sql = table.sql();
    if (sql != null) {
      beside.add(Markup.of("pre", "sql").text(sql));
    }
    table.rejects().forEach(reject -> beside.add(reject(reject, table)));
    for (Status.Orphans orphans : table.orphans()) {
      beside.add(
          Markup.of("div", "finding")
              .add(Markup.of("b").text("Orphans: "))
              .text(StatusPhrases.describe(orphans)));
    }
    boolean alone = sql == null && table.rejects().isEmpty() && table.orphans().isEmpty();
    return card.add(
        alone ? columns(table) : Markup.of("div", "halves").add(columns(table), beside));
  }

  private Markup facts(Status.Table table) {
    List<String> facts = new ArrayList<>();
    Long rows = table.rows();
    facts.add(
        rows == null
            ? "No rows yet"
            : Counts.of(rows, "row") + ", changed " + StatusPhrases.ago(table.changedAt(), status));
    Status.Input input = table.source();
    if (input != null) {
      facts.add(Counts.of(input.records(), "record") + " from the topic " + input.topic());
    }
    if (!table.key().isEmpty()) {
      facts.add("key: " + String.join(", ", table.key()));
    }
    Markup line = Markup.of("p", "quiet facts").text(String.join(" · ", facts));
    for (int i = 0; i < table.reads().size(); i++) {
      line.text(i == 0 ? " · reads " : ", ").add(link(table.reads().get(i)));
    }
    return line;
  }

  /**
   * Every source and history has the columns of a record's position, so they would only hide its
   * own.
   */
  private static Markup columns(Status.Table table) {
    return Markup.of("ul", "columns")
        .add(
            table.columns().stream()
                .filter(
                    column -> table.sql() != null || !PositionColumns.ALL.contains(column.name()))
                .map(
                    column ->
                        Markup.of("li", table.key().contains(column.name()) ? "key" : "")
                            .add(
                                Markup.of("span").text(column.name()),
                                Markup.of("span", "quiet").text(column.type()))));
  }

  private static Markup reject(Status.Reject reject, Status.Table table) {
    return Markup.of("div", "finding")
        .add(
            Markup.of("b").text(StatusPhrases.describe(reject, table)),
            Markup.of("p").text(StatusPhrases.sample(reject)))
        .add(
            Stream.ofNullable(reject.payload())
                .map(payload -> Markup.of("pre", "payload").text(payload)));
  }

  private static Markup link(String table) {
    return Markup.of("a").with("href", "#" + table).text(table);
  }
}
