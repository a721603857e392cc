package dev.refinery.job.raw;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.refinery.lake.KeptFiles;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.decode.avro.WireFormat;
import dev.refinery.schemas.record.WriterSchemas;
import dev.refinery.schemas.registry.RecentAnswers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * The writers' schemas in a raw table. Each record names those that the registry gave when it was
 * archived, so it reads the same whatever becomes of the registry and its ids; only those that
 * cannot be read get {@link SchemaCorrections}. A schema is one of the table's {@link KeptFiles},
 * named by its hash and written before any record names it.
 *
 * <p>Each thread needs its own.
 */
public final class RawSchemas implements WriterSchemas {
  private static final String KEY_COLUMN = "_key_schema";
  private static final String VALUE_COLUMN = "_value_schema";

  /** The last columns of a raw table whose source has, or once had, a format with a registry. */
  static final List<RowType.RowField> COLUMNS =
      List.of(
          new RowType.RowField(KEY_COLUMN, VarCharType.STRING_TYPE),
          new RowType.RowField(VALUE_COLUMN, VarCharType.STRING_TYPE));

  private static final int FIRST_COLUMN = RawRecords.COLUMNS.getFieldCount();
  private static final String UNKNOWN = "unknown";
  private static final String EXTENSION = ".avsc";
  private static final int NAME_LENGTH = 32;

  private final Table table;
  private final boolean named;
  private final List<SchemaCorrections.Correction> corrections;
  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, StringData> names = new HashMap<>();
  private final Map<Integer, String> adopted = new HashMap<>();
  private @Nullable RowData selected;

  public RawSchemas(Table table) {
    this.table = table;
    named = areNamedIn(table);
    corrections = SchemaCorrections.of(table);
  }

  /** With schemas that the table does not have yet, as {@link #texts} gave them. */
  public RawSchemas(Table table, Map<String, String> more) {
    this(table);
    texts.putAll(more);
  }

  /** By name, the schemas that it has stored or loaded. */
  public Map<String, String> texts() {
    return Map.copyOf(texts);
  }

  public static boolean areNamedIn(Table table) {
    return table.schema().findField(VALUE_COLUMN) != null;
  }

  /** The record as the table takes it: with the names of its schemas, if it has those columns. */
  public RowData attach(RowData record, Source.Format format, RecentAnswers registry) {
    if (!named) {
      return record;
    }
    GenericRowData schemas = new GenericRowData(COLUMNS.size());
    if (format.needsRegistry()) {
      schemas.setField(0, nameOf(framed(record, Part.KEY, format), registry));
      schemas.setField(1, nameOf(framed(record, Part.VALUE, format), registry));
    }
    return new JoinedRowData(record, schemas);
  }

  /** That part of the record, if the format reads it and it names a schema. */
  static byte @Nullable [] framed(RowData record, Part part, Source.Format format) {
    byte[] bytes = RawRecords.value(record);
    if (part == Part.KEY) {
      // A binary key that is never read may start with a zero byte too.
      bytes =
          bytes == null || format == Source.Format.DEBEZIUM_AVRO ? RawRecords.key(record) : null;
    }
    return WireFormat.isFramed(bytes) ? bytes : null;
  }

  private @Nullable StringData nameOf(byte @Nullable [] framed, RecentAnswers registry) {
    return framed == null ? null : keep(registry.find(WireFormat.schemaId(framed)));
  }

  /** Makes {@link #find} answer for this record. */
  public void select(RowData record) {
    selected = record;
  }

  @Override
  public @Nullable String find(Part part, int id) {
    String name = name(part, id);
    return name == null || name.equals(UNKNOWN) ? null : texts.computeIfAbsent(name, this::load);
  }

  /** Whether a registry was ever asked for this schema of the selected record. */
  public boolean isSettled(Part part, int id) {
    return name(part, id) != null;
  }

  /** Settles an id for all records that name no schema, once {@link #commitAdopted} is called. */
  public void adopt(int id, @Nullable String text) {
    adopted.put(id, keep(text).toString());
  }

  public void commitAdopted() {
    if (!adopted.isEmpty()) {
      UpdateProperties update = table.updateProperties();
      adopted.forEach(
          (id, name) -> update.set(TableProperty.ADOPTED_SCHEMA.key(id.toString()), name));
      update.commit();
    }
  }

  /** Of the selected record's schema; null if no registry was asked. */
  @Nullable String name(Part part, int id) {
    RowData record = requireNonNull(selected);
    int column = FIRST_COLUMN + (part == Part.KEY ? 0 : 1);
    String name =
        column < record.getArity() && !record.isNullAt(column)
            ? record.getString(column).toString()
            : table.properties().get(TableProperty.ADOPTED_SCHEMA.key(String.valueOf(id)));
    for (SchemaCorrections.Correction correction : corrections) {
      if (correction.id() == id && correction.was().equals(name) && correction.covers(record)) {
        name = correction.now();
      }
    }
    return name;
  }

  /** Stores a schema, and returns its name. */
  StringData keep(@Nullable String text) {
    return text == null ? StringData.fromString(UNKNOWN) : names.computeIfAbsent(text, this::store);
  }

  private StringData store(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    String name = hash(bytes);
    // A run that was killed may have left part of the file.
    if (read(name).isEmpty()) {
      try (OutputStream out = table.io().newOutputFile(location(name)).createOrOverwrite()) {
        out.write(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    texts.put(name, new String(bytes, UTF_8));
    return StringData.fromString(name);
  }

  private String load(String name) {
    return read(name)
        .orElseThrow(
            () ->
                RefineryException.failed(
                    "%s is missing or damaged, and archived records need that schema. Restore it from a backup."
                        .formatted(location(name))));
  }

  private Optional<String> read(String name) {
    Optional<InputFile> file = new KeptFiles(table).find(KeptFiles.Kind.SCHEMA, name + EXTENSION);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = file.get().newStream()) {
      byte[] bytes = in.readAllBytes();
      return hash(bytes).equals(name) ? Optional.of(new String(bytes, UTF_8)) : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String location(String name) {
    return new KeptFiles(table).location(KeptFiles.Kind.SCHEMA, name + EXTENSION);
  }

  private static String hash(byte[] schema) {
    return Hashing.sha256().hashBytes(schema).toString().substring(0, NAME_LENGTH);
  }
}
