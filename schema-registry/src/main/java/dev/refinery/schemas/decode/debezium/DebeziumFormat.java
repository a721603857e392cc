package dev.refinery.schemas.decode.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.LongMath;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.avro.WireFormat;
import dev.refinery.schemas.decode.json.JsonTree.Digits;
import dev.refinery.schemas.decode.json.JsonTree.Members;
import dev.refinery.schemas.record.ChangeTimes;
import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import dev.refinery.schemas.record.WriterSchemas;
import dev.refinery.schemas.values.Moment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Debezium's change events. */
public final class DebeziumFormat implements RecordFormat {
  private static final Set<String> HEARTBEAT = Set.of("ts_ms", "ts_us", "ts_ns");
  private static final Pattern OBJECT_START = Pattern.compile("\\s*\\{\\s*\"");

  /** Where the connectors for PostgreSQL and Oracle, MySQL, and SQL Server name a transaction. */
  private static final List<String> TRANSACTION = List.of("txId", "gtid", "commit_lsn");

  private final Source source;
  private final DebeziumRows rows;
  private final ConnectJson values = new ConnectJson();
  private final ConnectJson keys = new ConnectJson();
  private final @Nullable ConnectAvro avro;

  private interface Reading {
    Content read() throws Fault;
  }

  public DebeziumFormat(Source source, @Nullable ConnectAvro avro) {
    this.source = source;
    this.avro = avro;
    rows = new DebeziumRows(source);
  }

  @Override
  public Content open(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    try {
      Payload event = value == null ? new Payload(null, null) : value(value, landing);
      if (event.tree() == null) {
        return new Content.Change(null, deleteOf(key), ChangeTimes.UNKNOWN);
      }
      return change(event, key);
    } catch (Fault fault) {
      // Only its Kafka key can tell which row such a record has changed.
      return new Content.Change(
          new Content.After(
              fault.asContent(),
              List.of(),
              () -> orRejected(() -> deleteOf(key)),
              false,
              List.of()),
          null,
          ChangeTimes.UNKNOWN);
    }
  }

  private static Content orRejected(Reading reading) {
    try {
      return reading.read();
    } catch (Fault fault) {
      return fault.asContent();
    }
  }

  private Payload value(byte[] value, LandingHeaders landing) throws Fault {
    // The rows of landed files are JSON, as in any source.
    return avro == null || (landing.file() != null && !WireFormat.isFramed(value))
        ? values.read(value)
        : avro.read(WriterSchemas.Part.VALUE, value);
  }

  private Content change(Payload event, byte @Nullable [] key) throws Fault {
    Object op = event.field("op").tree();
    if (op == null) {
      if (event.tree() instanceof Members fields
          && fields.get("ts_ms") != null
          && HEARTBEAT.containsAll(fields.names())) {
        return new Content.Nothing();
      }
      throw malformed(
          "it has no op. For rows that are already unwrapped, use format: json or avro");
    }
    String operation = op instanceof String text ? text : "";
    Payload before = event.field("before");
    Members oldKey = rows.keyOf(before.tree());
    return switch (operation) {
      case "c", "r", "u" -> upsert(event, !operation.equals("u"), oldKey, key);
      case "d" -> new Content.Change(null, deleteOf(oldKey, before, key), times(event));
      case "t" -> {
        requireKey("a truncate");
        yield new Content.Truncate(
            event.field("after").declared() instanceof RowType columns ? columns : null,
            times(event));
      }
      case "m" -> new Content.Nothing();
      default -> throw malformed("its op is none of c, r, u, d, t and m");
    };
  }

  private Content upsert(Payload event, boolean creates, Members oldKey, byte @Nullable [] key)
      throws Fault {
    Payload after = event.field("after");
    if (!(after.tree() instanceof Members row)) {
      throw malformed("its after is not an object with the row's columns");
    }
    List<String> unavailable = new ArrayList<>(0);
    Content restated =
        orRejected(() -> new Content.Row(rows.restate(row, after.declared(), unavailable::add)));
    boolean moves = rows.leaves(oldKey, row);
    return new Content.Change(
        new Content.After(
            restated,
            unavailable,
            () -> orRejected(() -> delete(rows.keyOf(row), after.declared())),
            creates || moves,
            unkeyed(key, row)),
        moves ? delete(oldKey, event.field("before").declared()) : null,
        times(event));
  }

  /** The Kafka key is the table's primary key, so a part of it does not tell rows apart. */
  private List<String> unkeyed(byte @Nullable [] key, Members row) {
    if (!source.keyed() || source.postgres() != null || !mayHaveMoreFields(key)) {
      return List.of();
    }
    try {
      Payload payload = structured(key);
      if (payload != null
          && payload.tree() instanceof Members fields
          && fields.names().size() > source.key().size()) {
        Set<String> keyed = rows.keyOf(fields).names();
        if (keyed.size() >= source.key().size()) {
          return fields.names().stream()
              .filter(name -> !keyed.contains(name) && row.names().contains(name))
              .toList();
        }
      }
    } catch (Fault saysNothing) {
      // The row has its key, so this one need not be readable.
    }
    return List.of();
  }

  /** Spares most keys in JSON from being parsed. */
  private boolean mayHaveMoreFields(byte @Nullable [] key) {
    if (key == null || WireFormat.isFramed(key)) {
      return key != null;
    }
    int commas = 0;
    for (byte each : key) {
      commas += each == ',' ? 1 : 0;
    }
    return commas >= source.key().size();
  }

  /** Null for a Kafka key that is neither Avro nor a JSON object. */
  private @Nullable Payload structured(byte @Nullable [] key) throws Fault {
    if (key != null && avro != null && WireFormat.isFramed(key)) {
      return avro.read(WriterSchemas.Part.KEY, key);
    }
    return key != null && OBJECT_START.matcher(new String(key, UTF_8)).lookingAt()
        ? keys.read(key)
        : null;
  }

  private Content deleteOf(Members oldKey, Payload before, byte @Nullable [] key) throws Fault {
    requireKey("a delete");
    if (!oldKey.names().isEmpty()) {
      return delete(oldKey, before.declared());
    } else if (key == null) {
      throw new Fault(
          Fault.Rule.NULL_KEY,
          "this delete has no Kafka key, and its before lacks " + String.join(", ", source.key()));
    }
    return deleteOf(key);
  }

  private Content deleteOf(byte @Nullable [] key) throws Fault {
    Payload payload = structured(key);
    if (payload == null) {
      return new Content.Tombstone();
    } else if (payload.tree() instanceof Members fields) {
      return delete(rows.keyOf(fields), payload.declared());
    } else if (source.key().size() != 1) {
      return new Content.Tombstone();
    }
    String column = source.key().get(0);
    Members named = new Members(Collections.singletonMap(column, payload.tree()));
    return delete(named, payload.declared() == null ? null : new NullType());
  }

  private Content delete(Members key, @Nullable LogicalType declared) throws Fault {
    return new Content.Delete(rows.restate(key, declared, unavailable -> {}));
  }

  private void requireKey(String what) throws Fault {
    if (!source.keyed()) {
      throw new Fault(
          Fault.Rule.TOMBSTONE,
          "this is %s, but source %s has no `key`, so it is append-only"
              .formatted(what, source.name()));
    }
  }

  private static ChangeTimes times(Payload event) {
    return new ChangeTimes(time(event), time(event.field("source")), transaction(event));
  }

  private static @Nullable String transaction(Payload event) {
    Payload origin = event.field("source");
    for (String name : TRANSACTION) {
      Object id = origin.field(name).tree();
      if (id != null) {
        return id instanceof Digits number ? number.text() : id.toString();
      }
    }
    return event.field("transaction").field("id").tree() instanceof String id ? id : null;
  }

  /** Null also for a snapshot's rows that are dated 1970. */
  private static @Nullable Long time(Payload event) {
    Long micros = event.field("ts_us").tree() instanceof Digits time ? time.toLong() : null;
    Long millis = event.field("ts_ms").tree() instanceof Digits time ? time.toLong() : null;
    if (micros == null && millis != null) {
      micros = LongMath.saturatedMultiply(millis, 1000);
    }
    return micros != null && micros > 0 && micros < Moment.TOO_LATE ? micros : null;
  }

  private static Fault malformed(String cause) {
    return new Fault(Fault.Rule.MALFORMED, "not a Debezium change event: " + cause);
  }
}
