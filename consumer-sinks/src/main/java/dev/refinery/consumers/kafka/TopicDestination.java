package dev.refinery.consumers.kafka;

import com.google.common.base.Throwables;
import dev.refinery.consumers.destination.DeliveredSnapshot;
import dev.refinery.consumers.destination.Destination;
import dev.refinery.consumers.destination.Entries;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Undelivered;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.RefineryException;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.schemas.decode.avro.AvroDocuments;
import dev.refinery.schemas.decode.avro.WireFormat;
import dev.refinery.schemas.registry.SchemaRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.utils.Bytes;

/**
 * A compacted topic for each table, with the table's name. A topic that ends where its note says
 * gets the table's changes since. Any other is read, and gets what makes it fold to the table.
 *
 * @param owner the project's name, followed for a consumer by a slash and its name
 */
public record TopicDestination(String owner, TopicAccess access) implements Destination {
  private static final String TOO_LARGE =
      "larger than the topic's max.message.bytes or the profile's max.request.size";

  @Override
  public void deliver(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered) {
    List<String> failures = new ArrayList<>();
    Admin admin = access.admin();
    try (SchemaRegistry registry = access.registry().open()) {
      for (FollowedTable table : tables) {
        String name = table.source().toString();
        try {
          Topic topic =
              Topic.find(access, admin, name)
                  .map(Topic::requireOnlyCompacted)
                  .orElseGet(() -> Topic.create(access, admin, name));
          publish(topic, registry, table.at(lake, commit), DeliveredSnapshot.of(commit, table))
              .ifPresent(undelivered);
        } catch (TimeoutException e) {
          // Each of the other tables would wait as long.
          throw e;
        } catch (RefineryException | ApiException e) {
          failures.add("topic %s: %s".formatted(name, explain(e)));
        }
      }
    } finally {
      admin.close(Duration.ZERO);
    }
    if (!failures.isEmpty()) {
      throw RefineryException.failed(String.join(" ", failures));
    }
  }

  /** Returns the report of its undelivered rows. */
  private Optional<String> publish(
      Topic topic, SchemaRegistry registry, TableSnapshot snapshot, DeliveredSnapshot next) {
    Optional<Topic.Mark> mark = topic.mark().filter(found -> found.note().owner().equals(owner));
    if (mark.isPresent() && mark.get().note().progress().isPast(next)) {
      return Optional.empty();
    }
    UndeliveredTopic listing = new UndeliveredTopic(topic, owner);
    Optional<Topic.Note> held =
        mark.filter(found -> found.ends().equals(topic.ends()))
            .map(Topic.Mark::note)
            .filter(note -> Objects.equals(note.undelivered(), listing.ends()));
    if (held.isEmpty()) {
      // Before any schema is registered under what may be someone else's subjects.
      topic.read(record -> requireOurs(topic, record));
    }
    AvroRows rows =
        new AvroRows(
            snapshot,
            next.key(),
            (key, value) ->
                new AvroRows.Ids(
                    registry.register(topic.name() + "-key", key.toString()),
                    registry.register(topic.name() + "-value", value.toString())));
    Optional<List<FileChange>> changes =
        held.filter(note -> note.schemas().equals(rows.ids()))
            .flatMap(note -> note.progress().changesTo(next, snapshot));
    Undelivered list = listing.read(listing.ends());
    try (TopicWriter writer = new TopicWriter(topic, owner)) {
      if (changes.isPresent()) {
        rows.writesFor(
            changes.get(),
            (key, value) -> {
              list.remove(() -> rows.describe(key));
              writer.write(key, value);
            });
      } else {
        list.clear();
        reconcile(topic, registry, rows, writer);
      }
      writer.retractTooLarge().forEach(key -> list.add(rows.describe(key), TOO_LARGE));
      Topic.Note note = new Topic.Note(topic.id(), owner, rows.ids(), next, listing.save(list));
      topic.mark(new Topic.Mark(note, writer.flush()));
    }
    return listing.report(list, snapshot.name().name());
  }

  private void reconcile(Topic topic, SchemaRegistry registry, AvroRows rows, TopicWriter writer) {
    Set<Integer> keySchemas = new HashSet<>();
    Set<Integer> valueSchemas = new HashSet<>();
    topic.read(
        record -> {
          keySchemas.add(WireFormat.schemaId(record.key()));
          if (record.value() != null) {
            valueSchemas.add(WireFormat.schemaId(record.value()));
          }
        });
    keySchemas.forEach(id -> requireKnown(registry, id, topic.name() + ".Key"));
    valueSchemas.forEach(id -> requireKnown(registry, id, topic.name() + ".Value"));
    int current = rows.ids().key();
    if (keySchemas.stream().anyMatch(id -> id != current)) {
      // These go first, as a subscriber may decode an old key and a new one to the same value.
      rows.deletesOf(entries(topic, id -> id != current), writer::write);
      writer.flush();
    }
    rows.writesFrom(entries(topic, id -> id == current), writer::write);
  }

  private static void requireKnown(SchemaRegistry registry, int id, String record) {
    if (registry
        .avroSchema(id)
        .filter(text -> AvroDocuments.parser().parse(text).getFullName().equals(record))
        .isEmpty()) {
      throw RefineryException.failed(
          ("the registry no longer has its schema %s, so subscribers cannot read it. Restore the"
                  + " registry, or delete the topic and it is published again.")
              .formatted(id));
    }
  }

  private Entries<Bytes, byte[]> entries(Topic topic, IntPredicate keySchema) {
    return entries ->
        topic.read(
            record -> {
              requireOurs(topic, record);
              if (keySchema.test(WireFormat.schemaId(record.key()))) {
                entries.accept(Bytes.wrap(record.key()), record.value());
              }
            });
  }

  private void requireOurs(Topic topic, ConsumerRecord<byte[], byte[]> record) {
    if (!TopicWriter.wrote(owner, record) || !WireFormat.isFramed(record.key())) {
      throw RefineryException.failed(
          ("it has a record that someone else wrote, at offset %s of partition %s. Delete the"
                  + " topic, or rename the table.")
              .formatted(record.offset(), record.partition()));
    }
    if (record.partition() != topic.partitionOf(record.key())) {
      throw RefineryException.failed(
          "it has been given more partitions, so its keys would move and lose their order. Delete"
              + " it, and create it empty with the partitions that you want.");
    }
  }

  @Override
  public List<String> differences(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered) {
    List<String> lines = new ArrayList<>();
    try (Admin admin = access.admin()) {
      for (FollowedTable table : tables) {
        try {
          Topic.find(access, admin, table.source().toString())
              .map(topic -> difference(lake, table, topic, undelivered))
              .orElseGet(() -> Optional.of(table.missing(commit)))
              .ifPresent(lines::add);
        } catch (RefineryException e) {
          lines.add("topic %s: %s".formatted(table.source(), explain(e)));
        }
      }
    }
    return lines;
  }

  /** Records past the note belong to a delivery that has not finished. */
  private Optional<String> difference(
      Lake lake, FollowedTable table, Topic topic, Consumer<String> undelivered) {
    Topic.Mark mark = topic.mark().filter(found -> found.note().owner().equals(owner)).orElse(null);
    if (mark == null) {
      return Optional.of(
          table.name() + " has no note of how far it is published. To renew it: refinery run");
    }
    if (!mark.ends().equals(topic.ends())) {
      topic.read(record -> requireOurs(topic, record));
    }
    DeliveredSnapshot held = mark.note().progress();
    UndeliveredTopic listing = new UndeliveredTopic(topic, owner);
    Undelivered list = listing.read(mark.note().undelivered());
    listing.report(list, table.name()).ifPresent(undelivered);
    return table.difference(
        lake,
        held.snapshot(),
        held.commit(),
        snapshot -> {
          AvroRows rows = new AvroRows(snapshot, held.key(), (key, value) -> mark.note().schemas());
          return rows.difference(
                  entries(topic.upTo(mark.ends()), id -> true),
                  key -> list.excuses(() -> rows.describe(key)))
              .map(key -> table.name() + " differs at " + rows.describe(key))
              .or(() -> list.stale(table.name()));
        });
  }

  /** A topic that has a record from anyone else stays. */
  @Override
  public boolean drop(Lake lake, FollowedTable table) {
    try (Admin admin = access.admin()) {
      Topic topic = Topic.findIfPermitted(access, admin, table.source().toString()).orElse(null);
      Optional<Topic.Mark> mark =
          topic == null
              ? Optional.empty()
              : topic.mark().filter(found -> found.note().owner().equals(owner));
      if (topic == null || mark.isEmpty()) {
        return false;
      }
      if (!mark.get().ends().equals(topic.ends())) {
        topic.read(record -> requireOurs(topic, record));
      }
      if (mark.get().note().undelivered() != null) {
        Topic.find(access, admin, KafkaNames.undeliveredTopic(topic.name()))
            .ifPresent(Topic::delete);
      }
      topic.delete();
      return true;
    }
  }

  @Override
  public String explainForeign(Exception failure) {
    Throwable root = Throwables.getRootCause(failure);
    return root instanceof TimeoutException
        ? "Kafka did not answer in time. Check that the broker is running, and the profile's"
            + " bootstrap.servers and security settings."
        : access.redact(root.getClass().getSimpleName() + ": " + root.getMessage());
  }
}
