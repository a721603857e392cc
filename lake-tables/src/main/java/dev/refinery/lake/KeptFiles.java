package dev.refinery.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.stored.TableProperty;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that belong to a raw table though no snapshot names them. Other engines take any such
 * file in a table's folder for an orphan, and Trino spares no name, so they lie beside that folder.
 *
 * <p>Until a table names that place, they are in its own folder, where reads look too.
 */
public record KeptFiles(Table table) {
  private static final Logger LOG = LoggerFactory.getLogger(KeptFiles.class);

  /** Spark passes over a folder whose name starts like this, wherever it is. */
  private static final String FOLDER = "_kept";

  private static final String LABEL = "README.txt";

  /** A location that is not a whole bucket. */
  private static final Pattern WITH_PARENT = Pattern.compile("(.*[^/])/[^/]+");

  /** What is kept. Each file but the list of landed files is named after a hash of its content. */
  public enum Kind {
    SCHEMA("schemas", "\\p{XDigit}{32}\\.avsc"),
    LANDED("files", "\\p{XDigit}{64}-.*"),
    LIST("lists", "landed\\.json");

    private final String folder;
    private final String names;

    Kind(String folder, String names) {
      this.folder = folder;
      this.names = names;
    }
  }

  /** Gives the table its place, if it has none. Cut short, this is done again from the start. */
  public static void settle(Lake lake, TableName name, Table table) {
    if (!lake.isFrozen() && !TableProperty.KEPT_FILES.isIn(table.properties())) {
      KeptFiles kept = new KeptFiles(table);
      String place = kept.newPlace(name);
      kept.copyTo(place);
      table.updateProperties().set(TableProperty.KEPT_FILES.key(), place).commit();
    }
  }

  /** Where such a file is written. */
  public String location(Kind kind, String name) {
    return folder(place(), kind) + "/" + name;
  }

  /** Of two copies, the shorter is one that a kill cut off. */
  public Optional<InputFile> find(Kind kind, String name) {
    return Stream.of(place(), table.location())
        .distinct()
        .map(place -> table.io().newInputFile(folder(place, kind) + "/" + name))
        .filter(InputFile::exists)
        .max(Comparator.comparingLong(InputFile::getLength));
  }

  public Stream<FileInfo> list(Kind kind) {
    return list(place(), kind);
  }

  /** All that are certainly this table's. */
  public Stream<String> all() {
    return isSettled()
        ? Stream.concat(
            Stream.of(Kind.values()).flatMap(this::list).map(FileInfo::location),
            Stream.of(place() + "/" + LABEL))
        : Stream.empty();
  }

  /**
   * Copies those in the table's own folder, and returns them unless another table may need them.
   */
  public List<String> finishCopying() {
    List<FileInfo> left =
        Stream.of(Kind.values()).flatMap(kind -> list(table.location(), kind)).toList();
    if (left.isEmpty() || !isSettled() || new TableFolder(table).mayBeShared()) {
      return List.of();
    }
    copyTo(place());
    return left.stream().map(FileInfo::location).toList();
  }

  /** Whether they are in a place that no other table has. */
  public boolean isSettled() {
    return TableProperty.KEPT_FILES.isIn(table.properties());
  }

  private String place() {
    return TableProperty.KEPT_FILES.in(table.properties()).orElse(table.location());
  }

  /** A catalog may hand out credentials that reach no further than the table's own folder. */
  private String newPlace(TableName name) {
    String own = "/" + FOLDER + "/" + name.name() + "-" + table.uuid();
    Matcher location = WITH_PARENT.matcher(table.location());
    if (location.matches()) {
      try {
        return label(location.group(1) + own, name);
      } catch (RuntimeException e) {
        LOG.warn("The files of {} are kept in its own folder: it cannot write beside it", name, e);
      }
    }
    return label(table.location() + own, name);
  }

  private String label(String place, TableName name) {
    String text = "Refinery needs these files for the table " + name + ". Back them up with it.\n";
    try (OutputStream out = table.io().newOutputFile(place + "/" + LABEL).createOrOverwrite()) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return place;
  }

  private void copyTo(String place) {
    for (Kind kind : Kind.values()) {
      for (FileInfo file : list(table.location(), kind).toList()) {
        String location = folder(place, kind) + "/" + TableFolder.fileName(file.location());
        InputFile copy = table.io().newInputFile(location);
        if (!copy.exists() || copy.getLength() < file.size()) {
          try (InputStream in = table.io().newInputFile(file.location()).newStream();
              OutputStream out = table.io().newOutputFile(location).createOrOverwrite()) {
            in.transferTo(out);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      }
    }
  }

  private Stream<FileInfo> list(String place, Kind kind) {
    return TableFolder.list(table.io(), folder(place, kind))
        .filter(file -> TableFolder.fileName(file.location()).matches(kind.names));
  }

  private static String folder(String place, Kind kind) {
    return place + "/" + kind.folder;
  }
}
