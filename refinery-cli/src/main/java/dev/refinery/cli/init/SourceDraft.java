package dev.refinery.cli.init;

import com.google.common.collect.ImmutableSet;
import dev.refinery.ingest.files.SourceFile;
import dev.refinery.model.Counts;
import dev.refinery.model.FileInput.Format;
import dev.refinery.model.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * A source as {@code init} will write it, tried on all its records.
 *
 * @param aboutKey why it has this key, or none
 */
record SourceDraft(FileScan scan, Figures figures, String aboutKey) {
  /** With fewer of a column's values among a key's, the likeness of their names is chance. */
  private static final double REFERENCE_SHARE_MIN = 0.5;

  /** A column whose values are keys of another source: {@code found} of the {@code tried} were. */
  record Link(String column, String parent, long found, long tried) {}

  /** {@code sources} are the names of all the project's. */
  static SourceDraft of(
      String name,
      ReadSettings reading,
      String glob,
      List<SourceFile> files,
      List<String> sources,
      Consumer<String> progress) {
    FileScan plain =
        new FileScan(reading.source(name, glob, reading.databaseKey(), List.of()), files, progress);
    if (reading.format() == Format.KCAT && plain.rejects() > 0) {
      // As lines of JSON, at least, a dump keeps its deletes and whatever else has no row.
      return of(
          name,
          ReadSettings.of(Format.JSON, true, reading.encoding(), null),
          glob,
          files,
          sources,
          progress);
    } else if (plain.source().keyed()) {
      return new SourceDraft(
          plain, new Figures(plain.columns(), List.of(), true), "the key of Debezium's events");
    }
    List<KeyCandidate> candidates = KeyCandidate.of(name, plain.columns(), sources);
    boolean declared = reading.format() == Format.AVRO || reading.format() == Format.PARQUET;
    Figures figures = new Figures(plain.columns(), candidates, declared);
    plain.forEachRow(figures::add);
    long rows = plain.records() - plain.rejects();
    List<String> key =
        candidates.stream()
            .filter(it -> rows >= it.rowsMin() && figures.uniqueness(it.columns()).flaw().isEmpty())
            .map(KeyCandidate::columns)
            .findFirst()
            .orElse(List.of());
    // A key and pins change how values are read, so they must be seen to reject nothing.
    for (Source source :
        ImmutableSet.of(
            reading.source(name, glob, key, figures.pins()),
            reading.source(name, glob, key, List.of()),
            reading.source(name, glob, List.of(), figures.pins()),
            plain.source())) {
      FileScan scan = source.equals(plain.source()) ? plain : new FileScan(source, files, progress);
      if (scan.rejects() <= plain.rejects()) {
        String all =
            "unique and never null in " + (rows == 1 ? "" : "all ") + Counts.of(rows, "row");
        return new SourceDraft(
            scan, figures, source.keyed() ? all : whyNoKey(candidates, figures, rows));
      }
    }
    throw new IllegalStateException("The plain source rejects no more than itself");
  }

  private static String whyNoKey(List<KeyCandidate> candidates, Figures figures, long rows) {
    if (candidates.isEmpty()) {
      return "no column looks like the identity of a row";
    }
    KeyCandidate likeliest = candidates.get(0);
    return String.join(" with ", likeliest.columns())
        + " "
        + figures
            .uniqueness(likeliest.columns())
            .flaw()
            .orElse(
                rows < likeliest.rowsMin()
                    ? "is unique, but in " + Counts.of(rows, "row") + " that may be chance"
                    : "has values that a key would reject");
  }

  Source source() {
    return scan.source();
  }

  String name() {
    return source().name();
  }

  LogicalType typeOf(String column) {
    return scan.columns().getTypeAt(scan.columns().getFieldIndex(column));
  }

  /** For each column that is named for another source's key and has its values, the best match. */
  List<Link> links(List<SourceDraft> all) {
    List<Link> links = new ArrayList<>();
    for (String column : scan.columns().getFieldNames()) {
      Set<Long> values = figures.values(column);
      all.stream()
          .filter(parent -> !values.isEmpty() && mayReferTo(column, parent))
          .map(
              parent -> {
                Uniqueness keys = parent.figures.uniqueness(parent.source().key());
                return new Link(
                    column,
                    parent.name(),
                    values.stream().filter(keys::contains).count(),
                    values.size());
              })
          .filter(link -> link.found() >= REFERENCE_SHARE_MIN * link.tried())
          .max(
              Comparator.comparing((Link link) -> NameHints.identifies(column, link.parent()))
                  .thenComparing(Link::found))
          .ifPresent(links::add);
    }
    return links;
  }

  private boolean mayReferTo(String column, SourceDraft parent) {
    List<String> key = parent.source().key();
    if (parent.name().equals(name()) || key.size() != 1 || parent.source().format().isDebezium()) {
      return false;
    }
    boolean sameName = NameHints.of(column).equals(NameHints.of(key.get(0)));
    boolean named =
        NameHints.identifies(column, parent.name())
            || (sameName && !NameHints.isBareId(column) && !source().key().equals(List.of(column)));
    LogicalType own = typeOf(column);
    LogicalType other = parent.typeOf(key.get(0));
    return named
        && YamlText.canBeValue(column)
        && (own.equals(other)
            || (own.is(LogicalTypeFamily.NUMERIC) && other.is(LogicalTypeFamily.NUMERIC)));
  }
}
