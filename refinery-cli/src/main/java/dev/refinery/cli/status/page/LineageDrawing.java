package dev.refinery.cli.status.page;

import static java.util.Objects.requireNonNull;

import dev.refinery.cli.status.Status;
import dev.refinery.cli.status.StatusPhrases;
import dev.refinery.model.Counts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The drawing of how records flow from topics, through the tables, to the destinations. */
final class LineageDrawing {
  private static final int TOPICS = 0;
  private static final int RAW = 1;
  private static final int SOURCES = 2;
  private static final int CONSUMERS = Integer.MAX_VALUE - 1;
  private static final int DESTINATIONS = Integer.MAX_VALUE;

  private static final int HEADING_HEIGHT = 26;
  private static final int NODE_WIDTH_MIN = 96;
  private static final int NODE_HEIGHT = 42;
  private static final int ROW_HEIGHT = 21;
  private static final int PADDING = 10;
  private static final int LABEL_CHARACTERS_MAX = 32;
  private static final double CHARACTER_WIDTH = 7.3;
  private static final double NOTE_CHARACTER_WIDTH = 6.2;

  /** A wider drawing scrolls, where a narrower one shrinks to fit. */
  private static final int SHRINKING_WIDTH_MAX = 1500;

  private static final Map<String, String> DESTINATION_NAMES =
      Map.of(
          "iceberg",
          "Iceberg",
          "jdbc",
          "Database",
          "files",
          "Files",
          "kafka",
          "Kafka",
          "redis",
          "Redis");

  /** {@code rows} are a consumer's tables, and {@code link} the id of a part of the page. */
  private record Node(
      GraphLayout.Box box,
      String classes,
      String label,
      String note,
      @Nullable String link,
      List<Status.Table> rows) {
    int heightOf(Status.Table row) {
      return box.y() + NODE_HEIGHT + rows.indexOf(row) * ROW_HEIGHT + ROW_HEIGHT / 2;
    }
  }

  /** It ends at a row of {@code to}, or else in its middle. */
  private record Line(Node from, Node to, Status.@Nullable Table row) {}

  private final Status status;
  private final GraphLayout layers = new GraphLayout();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private final Map<String, Node> byTopic = new HashMap<>();
  private final Map<String, Node> byTable = new HashMap<>();
  private final Map<String, Integer> layerByTable = new HashMap<>();

  private LineageDrawing(Status status) {
    this.status = status;
  }

  static Markup of(Status status) {
    LineageDrawing lineage = new LineageDrawing(status);
    lineage.addPhase1();
    status.jobs().stream().skip(1).forEach(lineage::addConsumer);
    for (Status.Table table : status.tables()) {
      Node node = requireNonNull(lineage.byTable.get(table.name()));
      table.reads().stream()
          .map(lineage.byTable::get)
          .filter(input -> !node.equals(input))
          .forEach(
              input ->
                  lineage.lines.add(new Line(input, node, node.rows().isEmpty() ? null : table)));
    }
    return lineage.draw();
  }

  private void addPhase1() {
    for (Status.Table table : status.tablesOf(Status.PHASE_ONE)) {
      Node node =
          add(
              layerOf(table),
              "phase-one" + mark(table),
              table.bareName(),
              rows(table),
              table.name(),
              List.of());
      byTable.put(table.name(), node);
      Status.Input input = table.source();
      if (input != null) {
        Node topic =
            byTopic.computeIfAbsent(
                input.topic(),
                name -> add(TOPICS, "topic", name, "lag: " + StatusPhrases.lag(table, status)));
        Node raw = add(RAW, "raw", table.bareName(), Counts.of(input.records(), "record"));
        lines.add(new Line(topic, raw, null));
        lines.add(new Line(raw, node, null));
      }
      if (table.published()) {
        lines.add(new Line(node, add(DESTINATIONS, "destination", "Kafka", table.name()), null));
      }
    }
  }

  /**
   * One past the tables that it reads. Names in SQL that has not been planned may form a circle.
   */
  private int layerOf(Status.Table table) {
    Integer known = layerByTable.putIfAbsent(table.name(), SOURCES);
    if (known != null) {
      return known;
    }
    int layer = table.source() == null ? SOURCES + 1 : SOURCES;
    for (Status.Table other : status.tables()) {
      if (table.reads().contains(other.name())) {
        layer = Math.max(layer, layerOf(other) + 1);
      }
    }
    layerByTable.put(table.name(), layer);
    return layer;
  }

  private void addConsumer(Status.Job job) {
    List<Status.Table> tables = status.tablesOf(job.name());
    String note = job.commit() == null ? "not built" : "lag: " + StatusPhrases.lag(job, status);
    boolean troubled =
        status.problems().stream().anyMatch(problem -> problem.subject().equals(job.name()));
    Node node =
        add(CONSUMERS, "consumer" + (troubled ? " trouble" : ""), job.name(), note, null, tables);
    tables.forEach(table -> byTable.put(table.name(), node));
    Set<String> published =
        tables.stream().anyMatch(Status.Table::published) ? Set.of("kafka") : Set.of();
    Stream.concat(
            job.destinations().stream(),
            published.stream().filter(type -> !job.destinations().contains(type)))
        .map(
            type ->
                add(
                    DESTINATIONS,
                    "destination",
                    DESTINATION_NAMES.getOrDefault(type, type),
                    job.name()))
        .forEach(destination -> lines.add(new Line(node, destination, null)));
  }

  private Node add(int layer, String classes, String label, String note) {
    return add(layer, classes, label, note, null, List.of());
  }

  private Node add(
      int layer,
      String classes,
      String label,
      String note,
      @Nullable String link,
      List<Status.Table> rows) {
    double text =
        Math.max(cut(label).length() * CHARACTER_WIDTH, cut(note).length() * NOTE_CHARACTER_WIDTH);
    for (Status.Table row : rows) {
      text =
          Math.max(
              text,
              (cut(row.bareName()).length() + StatusPhrases.rows(row).length() + 3)
                  * CHARACTER_WIDTH);
    }
    int height = NODE_HEIGHT + (rows.isEmpty() ? 0 : rows.size() * ROW_HEIGHT + PADDING / 2);
    Node node =
        new Node(
            layers.add(layer, Math.max(NODE_WIDTH_MIN, (int) text + 2 * PADDING), height),
            classes,
            label,
            note,
            link,
            rows);
    nodes.add(node);
    return node;
  }

  private Markup draw() {
    lines.removeIf(line -> !layers.leadsOn(line.from().box(), line.to().box()));
    lines.forEach(line -> layers.connect(line.from().box(), line.to().box()));
    layers.arrange(HEADING_HEIGHT);
    return Markup.of("svg", layers.width() > SHRINKING_WIDTH_MAX ? "lineage wide" : "lineage")
        .with("viewBox", "0 0 " + layers.width() + " " + layers.height())
        .with("width", layers.width())
        .with("height", layers.height())
        .with("aria-label", "Lineage")
        .add(heading(TOPICS, "Topics"))
        .add(heading(RAW, "Raw"))
        .add(heading(SOURCES, "Sources"))
        .add(heading(SOURCES + 1, "Derived"))
        .add(heading(CONSUMERS, "Consumers"))
        .add(heading(DESTINATIONS, "Destinations"))
        .add(nodes.stream().map(this::draw));
  }

  private Stream<Markup> heading(int layer, String words) {
    return layers.left(layer).stream().map(x -> text("heading", x, 12, words));
  }

  /** A node's lines are in its group, so that pointing at it shows where it leads. */
  private Markup draw(Node node) {
    GraphLayout.Box box = node.box();
    Markup shape =
        node.link() == null ? Markup.of("g") : Markup.of("a").with("href", "#" + node.link());
    shape.add(
        Markup.of("title").text(node.label() + ", " + node.note()),
        Markup.of("rect")
            .with("x", box.x())
            .with("y", box.y())
            .with("width", box.width())
            .with("height", box.height())
            .with("rx", 7),
        text("label", box.x() + PADDING, box.y() + 18, node.label()),
        text("note", box.x() + PADDING, box.y() + 33, node.note()));
    return Markup.of("g", "node " + node.classes())
        .add(lines.stream().filter(line -> line.from().equals(node)).map(this::draw))
        .add(shape)
        .add(node.rows().stream().map(row -> draw(node, row)));
  }

  private Markup draw(Line line) {
    Status.Table row = line.row();
    int y = row == null ? line.to().box().middle() : line.to().heightOf(row);
    return Markup.of("path", "line").with("d", layers.path(line.from().box(), line.to().box(), y));
  }

  /** An arc at the right joins it to each table of its own consumer that it reads. */
  private Markup draw(Node node, Status.Table row) {
    int y = node.heightOf(row);
    int right = node.box().x() + node.box().width() - 2 * PADDING;
    return Markup.of("a", "row" + mark(row))
        .with("href", "#" + row.name())
        .add(
            Markup.of("title").text(row.name() + ", " + rows(row)),
            text("name", node.box().x() + PADDING, y + 4, row.bareName()),
            text("note count", right, y + 4, StatusPhrases.rows(row)))
        .add(
            node.rows().stream()
                .filter(other -> row.reads().contains(other.name()))
                .map(node::heightOf)
                .map(
                    from ->
                        Markup.of("path", "line")
                            .with(
                                "d",
                                "M"
                                    + (right + 4)
                                    + " "
                                    + from
                                    + "c14 0 14 "
                                    + (y - from)
                                    + " 0 "
                                    + (y - from))));
  }

  private static Markup text(String classes, int x, int y, String words) {
    return Markup.of("text", classes).with("x", x).with("y", y).text(cut(words));
  }

  private static String cut(String words) {
    return words.length() > LABEL_CHARACTERS_MAX
        ? words.substring(0, LABEL_CHARACTERS_MAX - 1) + "…"
        : words;
  }

  private static String rows(Status.Table table) {
    Long rows = table.rows();
    if (table.state() == Status.Table.State.WAITING
        || table.state() == Status.Table.State.PAUSED
        || rows == null) {
      return table.state().word().replace('_', ' ');
    }
    return Counts.of(rows, "row")
        + (table.rejected() == 0
            ? ""
            : ", " + StatusPhrases.count(table.rejected(), table) + " rejected");
  }

  private String mark(Status.Table table) {
    return status.problemsOf(table).isEmpty() ? "" : " trouble";
  }
}
