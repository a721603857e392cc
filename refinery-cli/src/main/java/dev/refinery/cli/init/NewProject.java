package dev.refinery.cli.init;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Counts;
import dev.refinery.model.FileInput;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Printable;
import dev.refinery.model.Project;
import dev.refinery.model.ProjectSchema;
import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.TestReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.VarCharType;

/** The files of a project for some drafted sources, and an account of what was chosen. */
public final class NewProject {

  private static final String SETTINGS =
      "To set how a file is read, write its source as docs/reference/files.md shows. For a new"
          + " project, init takes --encoding and --skip, which hold for all its CSV files.";
  private static final int NOTES_MAX = 10;
  private static final int COLUMNS_CHARS_MAX = 100;

  private final Path folder;
  private final Drafts drafts;
  private final String name;
  private final StarterTable table;
  private final Map<String, String> files = new LinkedHashMap<>();

  public NewProject(Path folder, Drafts drafts) {
    this.folder = folder;
    this.drafts = drafts;
    List<SourceDraft> sources = drafts.sources();
    if (sources.isEmpty()) {
      throw RefineryException.failed(
          "None of the files can be a source, so nothing was written.\n"
              + String.join("\n", leftOut())
              + "\n"
              + SETTINGS);
    }
    name = NameHints.identifier(NameHints.of(String.valueOf(folder.getFileName())), "project");
    Set<String> taken =
        sources.stream().map(SourceDraft::name).collect(Collectors.toCollection(HashSet::new));
    table =
        StarterTable.of(
            Collections.max(sources, Comparator.comparing(it -> it.scan().records())), taken);
    files.put("tables/" + table.name() + ".sql", table.sql());
    files.put(
        "consumers/" + ProjectFile.CONSUMER + "/" + table.report() + ".sql", table.reportSql());
    files.put(TestReader.FOLDER + "/" + table.name() + ".yaml", table.test());
    files.put(ProjectSchema.FILE, ProjectSchema.text());
    files.put(".gitignore", "/.refinery/\n");
    // The project can do with these as they are.
    Stream.of(ProjectSchema.FILE, ".gitignore")
        .filter(file -> exists(folder, file))
        .forEach(files::remove);
    // Last, as it is what makes the folder a project.
    files.put(Project.FILE, ProjectFile.of(name, sources, table));
  }

  /** The real path that the folder has or will have. It must not hold a project. */
  public static Path locate(Path folder) throws IOException {
    Path wanted = folder.toAbsolutePath();
    Path existing = wanted;
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    if (!Files.isDirectory(existing)) {
      throw RefineryException.invalid(
          existing + " is not a folder. Name the project's folder with -p.");
    }
    Path real = existing.toRealPath().resolve(existing.relativize(wanted)).normalize();
    requireAbsent(real, List.of(Project.FILE, ".refinery/catalog.db"));
    return real;
  }

  private static void requireAbsent(Path folder, Collection<String> files) {
    for (String file : files) {
      if (exists(folder, file)) {
        throw RefineryException.invalid(
            "%s is already there, and init overwrites nothing. Name another folder with -p."
                .formatted(folder.resolve(file)));
      }
    }
  }

  private static boolean exists(Path folder, String file) {
    return Files.exists(folder.resolve(file), LinkOption.NOFOLLOW_LINKS);
  }

  public void write() {
    requireAbsent(folder, files.keySet());
    files.forEach(
        (file, text) -> {
          Path path = folder.resolve(file);
          try {
            MoreFiles.createParentDirectories(path);
            Files.writeString(path, text, StandardOpenOption.CREATE_NEW);
          } catch (IOException e) {
            throw RefineryException.failed("Cannot write " + path + ": " + e, e);
          }
        });
  }

  /** Lines that say what was chosen, and why. */
  public List<String> account() {
    List<String> lines = new ArrayList<>();
    drafts.sources().forEach(draft -> account(draft, lines));
    lines.add("table " + table.name() + ": " + table.description());
    lines.add(
        "consumer %s: %s, in the SQLite file .refinery/%1$s.db"
            .formatted(ProjectFile.CONSUMER, table.report()));
    lines.addAll(leftOut());
    if (drafts.leftOut().values().stream().anyMatch(reason -> reason.contains("under \"files\""))) {
      lines.add(SETTINGS);
    }
    lines.add("");
    lines.add("Wrote the project " + name + ":");
    files.keySet().stream().sorted().forEach(file -> lines.add("  " + file));
    return Lists.transform(lines, Printable::of);
  }

  private void account(SourceDraft draft, List<String> lines) {
    FileScan scan = draft.scan();
    FileInput input = requireNonNull(draft.source().files());
    lines.add(
        "source %s: %s in %s, %s"
            .formatted(
                draft.name(),
                Counts.of(scan.records(), "record"),
                Counts.of(scan.files(), "file"),
                input.path()));
    List<String> columns = scan.columns().getFieldNames();
    lines.add(
        "  "
            + Counts.of(columns.size(), "column")
            + ": "
            + Ascii.truncate(String.join(", ", columns), COLUMNS_CHARS_MAX, "..."));
    if (input.records() != null) {
      lines.add(
          "  records "
              + input.records()
              + ": the rest of each file only wraps them, and is not read");
    }
    lines.add(
        draft.source().keyed()
            ? "  key " + String.join(", ", draft.source().key()) + ": " + draft.aboutKey()
            : "  no key, so every record is a row: " + draft.aboutKey());
    for (Pin pin : draft.source().pins()) {
      lines.add("  pin %s as %s: %s".formatted(pin.column(), ProjectFile.spell(pin), why(pin)));
    }
    for (SourceDraft.Link link : draft.links(drafts.sources())) {
      lines.add(
          "  reference from %s to %s: it has %s of %s"
              .formatted(
                  link.column(),
                  link.parent(),
                  link.found(),
                  Counts.of(link.tried(), "value") + " tried"));
    }
    scan.firstReject()
        .ifPresent(
            first ->
                lines.add(
                    "  %s will be in rejects, such as %s"
                        .formatted(Counts.of(scan.rejects(), "record"), first)));
    if (columns.containsAll(List.of("topic", "payload"))
        || columns.containsAll(List.of("schema", "payload"))
        || columns.containsAll(List.of("op", "after"))) {
      lines.add(
          "  "
              + AdviceCode.WRAPPED_RECORDS.of(
                  "if these are a topic's dump or Debezium's events, see docs/reference/files.md"
                      + " and docs/reference/debezium.md to apply them."));
    }
    columns.stream()
        .filter(it -> NameHints.isMoney(it, false) && draft.typeOf(it) instanceof VarCharType)
        .filter(
            it -> scan.advice().stream().noneMatch(advice -> advice.message().startsWith(it + " ")))
        .forEach(
            it ->
                lines.add(
                    "  "
                        + AdviceCode.KEPT_AS_TEXT.of(
                            it
                                + " is named like money, but is text, as not all its values are"
                                + " plain numbers.")));
    scan.advice().stream().limit(NOTES_MAX).forEach(advice -> lines.add("  " + advice));
    if (scan.advice().size() > NOTES_MAX) {
      lines.add("  and " + Counts.of(scan.advice().size() - NOTES_MAX, "more note"));
    }
  }

  private static String why(Pin pin) {
    if (pin.type() instanceof PinnedType.Decimal) {
      return "money, and every value fits";
    }
    return pin.patterns().isEmpty()
        ? "an identifier, and every value is whole"
        : "every value is written so";
  }

  private List<String> leftOut() {
    Path here = Path.of("").toAbsolutePath();
    List<String> lines = new ArrayList<>();
    drafts
        .leftOut()
        .forEach(
            (file, reason) ->
                lines.add(
                    Printable.of(
                        "left out "
                            + (file.startsWith(here) ? here.relativize(file) : file)
                            + ": "
                            + reason)));
    return lines;
  }
}
