package dev.refinery.cli.init;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.refinery.model.Counts;
import dev.refinery.model.FileInput;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Printable;
import dev.refinery.model.ProjectSchema;
import dev.refinery.model.Source;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** The text of a new project's {@code refinery.yaml}. */
final class ProjectFile {
  static final String CONSUMER = "mart";

  private static final int COLUMNS_LISTED_MAX = 200;
  private static final int NAME_WIDTH_MAX = 30;

  private final StringBuilder text = new StringBuilder();

  private ProjectFile() {}

  static String of(String name, List<SourceDraft> drafts, StarterTable table) {
    ProjectFile file = new ProjectFile();
    file.line(ProjectSchema.MODELINE);
    file.line("name: " + YamlText.text(name));
    file.line("");
    file.line(
        "# Each source is a Kafka topic and a table. Columns that are not pinned are inferred.");
    file.line("sources:");
    drafts.forEach(draft -> file.source(draft, drafts));
    String key = YamlText.list(List.of(table.key()));
    return file.text
        + """
        # Work that all consumers share, done once.
        tables:
          %1$s:  # tables/%1$s.sql
            key: %2$s

        # Each consumer is a job of its own.
        consumers:
          %3$s:
            to: [{type: jdbc}]  # the SQLite file .refinery/%3$s.db
            tables:
              %4$s:  # consumers/%3$s/%4$s.sql
                key: %2$s
        """
            .formatted(table.name(), key, CONSUMER, table.report());
  }

  private void source(SourceDraft draft, List<SourceDraft> all) {
    Source source = draft.source();
    line("  " + YamlText.text(source.name()) + ":");
    files(requireNonNull(source.files()), draft.scan());
    if (source.format().isDebezium()) {
      line("    format: debezium-json");
    }
    if (source.keyed()) {
      line("    key: " + YamlText.list(source.key()) + comment(draft.aboutKey()));
    } else {
      line("    # No key, so every record is a row: " + Printable.of(draft.aboutKey()) + ".");
    }
    if (!source.pins().isEmpty()) {
      line("    columns:");
      source
          .pins()
          .forEach(pin -> line("      " + YamlText.text(pin.column()) + ": " + spell(pin)));
    }
    List<SourceDraft.Link> links = draft.links(all);
    if (!links.isEmpty()) {
      line("    references:" + comment("what they miss is listed in the audit table orphans"));
      links.forEach(
          it ->
              line(
                  "      - {columns: %s, to: %s}"
                      .formatted(YamlText.list(List.of(it.column())), YamlText.text(it.parent()))));
    }
    columns(draft.scan().columns().getFields());
    line("");
  }

  private void files(FileInput input, FileScan scan) {
    Map<String, String> settings = new LinkedHashMap<>();
    Optional.ofNullable(input.format())
        .ifPresent(it -> settings.put("format", it.name().toLowerCase(Locale.ROOT)));
    Optional.ofNullable(input.records())
        .ifPresent(it -> settings.put("records", YamlText.text(it)));
    Optional.ofNullable(input.skip()).ifPresent(it -> settings.put("skip", it.toString()));
    Optional.ofNullable(input.encoding())
        .ifPresent(it -> settings.put("encoding", YamlText.text(it)));
    if (scan.rejects() > 0) {
      settings.put(
          "bad_records",
          "reject"
              + comment("for " + Counts.of(scan.rejects(), "record") + " that cannot be read"));
    }
    if (settings.isEmpty()) {
      line("    files: " + YamlText.text(input.path()));
    } else {
      line("    files:");
      line("      path: " + YamlText.text(input.path()));
      settings.forEach((key, value) -> line("      " + key + ": " + value));
    }
    long percent = LongMath.divide(100 * scan.rejects(), scan.records(), RoundingMode.CEILING);
    if (percent > 10) {
      line("    max_rejects: " + percent + "%");
    }
  }

  private void columns(List<RowType.RowField> fields) {
    List<RowType.RowField> listed = fields.stream().limit(COLUMNS_LISTED_MAX).toList();
    int width =
        listed.stream().mapToInt(it -> YamlText.text(it.getName()).length()).max().orElse(0);
    line("    # Its columns:");
    for (RowType.RowField field : listed) {
      String name =
          Strings.padEnd(
              YamlText.text(field.getName()) + ":", Math.min(width, NAME_WIDTH_MAX) + 1, ' ');
      line("    #   " + name + " " + spell(field.getType()));
    }
    if (fields.size() > listed.size()) {
      line("    #   and " + (fields.size() - listed.size()) + " more");
    }
  }

  static String spell(Pin pin) {
    String type =
        pin.type() instanceof PinnedType.Decimal decimal
            ? spell(new DecimalType(decimal.precision(), decimal.scale()))
            : String.valueOf(pin.type()).toLowerCase(Locale.ROOT);
    return pin.patterns().isEmpty()
        ? type
        : "{type: %s, pattern: %s}"
            .formatted(YamlText.text(type), YamlText.text(pin.patterns().get(0)));
  }

  /** As a pin would, where one can. */
  private static String spell(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case ARRAY -> "array<" + spell(type.getChildren().get(0)) + ">";
      case MAP -> "map<" + spell(type.getChildren().get(1)) + ">";
      case ROW -> "struct of " + Counts.of(type.getChildren().size(), "field");
      case TIME_WITHOUT_TIME_ZONE -> "time";
      case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "instant";
      default -> type.copy(true).asSummaryString().toLowerCase(Locale.ROOT).replace(" ", "");
    };
  }

  private static String comment(String words) {
    return "  # " + Printable.of(words);
  }

  private void line(String line) {
    text.append(line).append('\n');
  }
}
