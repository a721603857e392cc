package dev.refinery.runtime.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Json;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.stored.TableProperty;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Table;

/**
 * Which state each {@link Part} has in the checkpoints of an epoch. The epoch's first commit stores
 * this on its log.
 *
 * @param job a hash of what all state depends on, such as the parallelism
 */
public record Generations(String epoch, String job, Map<String, Generation> parts)
    implements Serializable {

  /**
   * One life of a part's state.
   *
   * @param definition a hash of the part and its tables, but for their columns
   * @param columns a hash of those
   * @param id in the uids of its steps, so that they get no other state
   * @param since the first commit that it is for
   */
  public record Generation(String definition, String columns, String id, long since)
      implements Serializable {}

  /** With empty state for every part. */
  static Generations fresh(
      String epoch, String job, List<Part> parts, List<TargetTable> targets, long since) {
    Map<TableName, TargetTable> byName = Maps.uniqueIndex(targets, TargetTable::name);
    Map<String, Generation> all = new TreeMap<>();
    for (Part part : parts) {
      StringBuilder definition = new StringBuilder(part.definition());
      StringBuilder columns = new StringBuilder();
      for (TargetTable target : Maps.filterKeys(byName, part.tables()::contains).values()) {
        Table table = target.table();
        definition.append(List.of(target.name(), target.kind(), table.uuid(), table.spec()));
        columns.append(table.schema().asStruct());
      }
      all.put(part.name(), new Generation(hash(definition), hash(columns), idIn(epoch), since));
    }
    return new Generations(epoch, hash(job), all);
  }

  /** Those of this epoch, if the log has them. */
  static Optional<Generations> stored(Table log, String epoch) {
    return Json.property(log, TableProperty.GENERATIONS, Generations.class)
        .filter(stored -> stored.epoch.equals(epoch));
  }

  /** The same in another epoch, in which these parts go on as they were in {@code earlier}. */
  Generations in(String next, Generations earlier, Set<String> kept) {
    Map<String, Generation> all = new TreeMap<>();
    parts.forEach(
        (name, own) -> {
          Generation before = kept.contains(name) ? earlier.of(name) : null;
          all.put(
              name,
              new Generation(
                  own.definition,
                  own.columns,
                  before == null ? idIn(next) : before.id,
                  before == null ? own.since : before.since));
        });
    return new Generations(next, job, all);
  }

  /** With empty state for every part, in a new line, from a commit no earlier than this. */
  Generations begunAgain(String line, long since) {
    return new Generations(
        line,
        job,
        new TreeMap<>(
            Maps.transformValues(
                parts,
                it ->
                    new Generation(
                        it.definition, it.columns, idIn(line), Math.max(since, it.since)))));
  }

  /** A hash of all that the plan's state depends on. */
  String fingerprint() {
    return hash(job + Maps.transformValues(parts, it -> it.definition + it.columns));
  }

  public Generation of(String part) {
    return requireNonNull(parts.get(part), part);
  }

  /** What the uids of a part's steps start with. */
  public String uidPrefix(String part) {
    return part + "@" + of(part).id + "/";
  }

  private static String idIn(String epoch) {
    return epoch.substring(Epochs.lineOf(epoch).length());
  }

  static String hash(CharSequence text) {
    return Hashing.murmur3_128().hashString(text, UTF_8).toString();
  }
}
