package dev.refinery.schemas.decode;

import static java.util.Objects.requireNonNull;

import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.Spellings;
import dev.refinery.schemas.fields.XmlShapes;
import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what a record's format says that it holds, for decoding and for inference alike. */
public final class RecordReader {
  public final Growth growth;
  private final SourceFields fields;
  private final RecordFormat format;
  private final DocumentReader documents;
  private final JsonDocuments json = new JsonDocuments();
  private final Spellings.Reader spellings = new Spellings.Reader();
  private boolean wasDelete;

  public RecordReader(
      SourceFields fields, RecordFormat format, @Nullable Observations observations) {
    this.fields = fields;
    this.format = format;
    growth = new Growth(fields, observations);
    documents = new DocumentReader(fields, growth, json);
  }

  public Decoded read(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    wasDelete = false;
    if (landing.leftOut() != null) {
      return new Decoded.Nothing();
    }
    fields.root.spelled = spellings.read(landing.spellings());
    String unreadable = landing.unreadable();
    return unreadable == null
        ? read(format.open(key, value, landing), List.of(), key, landing)
        : new Fault(Fault.Rule.MALFORMED, unreadable).rejected();
  }

  /** Whether the last record was a delete that carries only its key. */
  public boolean wasDelete() {
    return wasDelete;
  }

  private Decoded read(
      Content content, List<String> unavailable, byte @Nullable [] key, LandingHeaders landing) {
    try {
      if (content instanceof Content.Row row) {
        Document document = row.document();
        return documents.row(
            document.encoding() == Encoding.XML
                ? XmlShapes.fit(document, fields.root, json)
                : document,
            unavailable);
      } else if (content instanceof Content.Rejected rejected) {
        return new Decoded.Rejected(rejected.rule(), rejected.message());
      } else if (content instanceof Content.Change change) {
        return readChange(change, key, landing);
      } else if (content instanceof Content.Truncate truncate) {
        return Objects.requireNonNullElse(
            documents.declare(truncate.columns()), new Decoded.Truncate(truncate.times()));
      } else if (content instanceof Content.Nothing) {
        return new Decoded.Nothing();
      }
      wasDelete = true;
      requireKeyOfOwnFields();
      return documents.key(
          content instanceof Content.Delete delete
              ? delete.key()
              : TombstoneKey.of(key, landing, fields, json));
    } catch (Fault fault) {
      return fault.rejected();
    } catch (IOException failure) {
      return JsonDocuments.faultOf(failure).rejected();
    }
  }

  private Decoded readChange(Content.Change change, byte @Nullable [] key, LandingHeaders landing)
      throws Fault {
    Function<@Nullable Content, @Nullable Decoded> readKey =
        content -> content == null ? null : read(content, List.of(), key, landing);
    Content.After after = change.after();
    if (after == null) {
      Decoded delete = requireNonNull(readKey.apply(change.delete()));
      return delete instanceof Decoded.Tombstone found
          ? new Decoded.Change(null, List.of(), false, found, change.times())
          : delete;
    }
    if (!after.unkeyed().isEmpty() && fields.traits.doubts().isEmpty() && !growth.isInferring()) {
      return new Decoded.Outgrown("a Kafka key has more fields than the key");
    }
    fields.unkeyed.addAll(after.unkeyed());
    Decoded decoded = read(after.row(), after.unavailable(), key, landing);
    List<String> unavailable = new ArrayList<>(0);
    for (String name : after.unavailable()) {
      Field field = fields.named(fields.root, name);
      growth.meets(field);
      unavailable.add(field.name);
    }
    if (decoded instanceof Decoded.Row row) {
      Decoded old = readKey.apply(change.delete());
      return old instanceof Decoded.Outgrown
          ? old
          : new Decoded.Change(row, unavailable, after.creates(), ifFits(old), change.times());
    } else if (decoded instanceof Decoded.Rejected rejected && !growth.isInferring()) {
      Decoded.Tombstone newKey = ifFits(readKey.apply(after.key().get()));
      return new Decoded.Rejected(
          rejected.rule(),
          rejected.message(),
          new Decoded.Change(
              newKey == null ? null : new Decoded.Row(newKey.values()),
              unavailable,
              after.creates(),
              ifFits(readKey.apply(change.delete())),
              change.times()));
    }
    return decoded;
  }

  /** A key that does not fit the columns has never had a row. */
  private static Decoded.@Nullable Tombstone ifFits(@Nullable Decoded key) {
    return key instanceof Decoded.Tombstone found ? found : null;
  }

  private void requireKeyOfOwnFields() throws Fault {
    if (fields.key.isEmpty() || fields.key.size() < fields.source.key().size()) {
      throw new Fault(
          Fault.Rule.TOMBSTONE,
          "a record without a value is a delete, but source "
              + fields.source.name()
              + " has no `key` of its own fields to delete by");
    }
  }
}
