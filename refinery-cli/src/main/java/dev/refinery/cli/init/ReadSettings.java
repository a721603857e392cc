package dev.refinery.cli.init;

import dev.refinery.ingest.files.SourceFile;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.model.Pin;
import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a file is to be read.
 *
 * @param stated whether the format has to be set, as the extension does not tell it
 * @param databaseKey for a dump of Debezium's events, the fields of their Kafka keys
 */
record ReadSettings(
    Format format,
    boolean stated,
    @Nullable String records,
    @Nullable String encoding,
    @Nullable Integer skip,
    List<String> databaseKey) {

  /** Keeps the settings that the format needs. JSON is UTF-8, and XML names its own encoding. */
  static ReadSettings of(
      Format format, boolean stated, @Nullable String encoding, @Nullable Integer skip) {

    boolean table = format == Format.CSV || format == Format.TSV;
    return new ReadSettings(
        format,
        stated,
        null,
        table || format == Format.LINES ? encoding : null,
        table ? skip : null,
        List.of());
  }

  ReadSettings withRecords(@Nullable String path) {
    return new ReadSettings(format, stated, path, encoding, skip, databaseKey);
  }

  ReadSettings asDump(List<String> key) {
    return new ReadSettings(Format.KCAT, true, null, encoding, null, key);
  }

  /** A dump that has only a truncate shows no key, but goes with those that do. */
  boolean goesWith(ReadSettings other) {
    return (format == Format.KCAT && (databaseKey.isEmpty() || other.databaseKey.isEmpty()))
        ? other.format == Format.KCAT
        : equals(other);
  }

  FileInput input(String glob) {
    return new FileInput(
        glob,
        stated ? format : null,
        records,
        skip,
        List.of(),
        null,
        encoding,
        List.of(),
        FileInput.BadRecords.REFUSE,
        FileInput.Redelivery.REFUSE);
  }

  Source source(String name, String glob, List<String> key, List<Pin> pins) {
    return Source.plain(
        name,
        new Place(Project.FILE, 1),
        databaseKey.isEmpty() ? Source.Format.JSON : Source.Format.DEBEZIUM_JSON,
        input(glob),
        key,
        pins);
  }

  /** The files that a glob matches from this folder. */
  static List<SourceFile> files(Path folder, String glob) {
    return SourceFile.of(
        folder, of(Format.JSON, false, null, null).source("files", glob, List.of(), List.of()));
  }
}
