package dev.refinery.consumers.redis;

import dev.refinery.consumers.destination.Entries;
import dev.refinery.model.RefineryException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/**
 * One table's keys in Redis: a hash for each row, a set that lists them, and a note of their
 * snapshot. Only a key that is in the set is ever replaced or deleted.
 */
final class RedisTable implements Entries<String, Map<String, String>> {
  /** Starts the note while the rows are of no one snapshot. */
  static final String WRITING = "writing ";

  private static final int BATCH_ROWS = 1000;
  private static final long BATCH_CHARS = 4L << 20;

  /** Redis runs it as one step. It writes only if the note is still what this delivery left. */
  private static final String SCRIPT =
      """
      if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return {'moved'} end
      local skip = tonumber(ARGV[4])
      for k = 3, #KEYS do
        if redis.call('EXISTS', KEYS[k]) == 1
            and redis.call('SISMEMBER', KEYS[2], KEYS[k]:sub(skip)) == 0 then
          return {'foreign', KEYS[k]}
        end
      end
      redis.call('SET', KEYS[1], ARGV[2])
      local at = 5
      for k = 3, #KEYS do
        local count = tonumber(ARGV[at])
        local last = at + math.max(count, 0)
        redis.call('DEL', KEYS[k])
        redis.call(count < 0 and 'SREM' or 'SADD', KEYS[2], KEYS[k]:sub(skip))
        for from = at + 1, last, 1000 do
          redis.call('HSET', KEYS[k], unpack(ARGV, from, math.min(from + 999, last)))
        end
        at = last + 1
      end
      redis.call('SET', KEYS[1], ARGV[3])
      return {}
      """;

  private final Jedis redis;
  private final String prefix;
  private final String noteKey;
  private final String listKey;
  private final String writing = WRITING + UUID.randomUUID();
  private final List<String> keys = new ArrayList<>();

  /** For each key, the number of its names and values, or -1 to delete it; then those. */
  private final List<String> fields = new ArrayList<>();

  private long chars;
  private String note;

  RedisTable(Jedis redis, String name) {
    this.redis = redis;
    prefix = name + ":";
    noteKey = name + ".refinery-note";
    listKey = name + ".refinery-keys";
    note = storedNote();
  }

  /** As it was last read or written here; empty where there is none. */
  String note() {
    return note;
  }

  String storedNote() {
    return Objects.requireNonNullElse(redis.get(noteKey), "");
  }

  String nameOf(String key) {
    return prefix + key;
  }

  /** A key that has since become something else than a hash equals no row. */
  @Override
  public void forEach(BiConsumer<String, @Nullable Map<String, String>> entries) {
    String cursor = ScanParams.SCAN_POINTER_START;
    ScanResult<String> page;
    do {
      page = redis.sscan(listKey, cursor, new ScanParams().count(BATCH_ROWS));
      Map<String, Response<Map<String, String>>> hashes = new LinkedHashMap<>();
      try (Pipeline pipeline = redis.pipelined()) {
        page.getResult().forEach(key -> hashes.put(key, pipeline.hgetAll(nameOf(key))));
      }
      hashes.forEach((key, hash) -> entries.accept(key, fieldsOf(hash)));
      cursor = page.getCursor();
    } while (!page.isCompleteIteration());
  }

  private static Map<String, String> fieldsOf(Response<Map<String, String>> hash) {
    try {
      return hash.get();
    } catch (JedisDataException e) {
      if (String.valueOf(e.getMessage()).startsWith("WRONGTYPE")) {
        return Map.of("", "");
      }
      throw e;
    }
  }

  void write(String key, @Nullable Map<String, String> row) {
    if (keys.size() >= BATCH_ROWS || chars >= BATCH_CHARS) {
      flush();
    }
    keys.add(nameOf(key));
    fields.add(Integer.toString(row == null ? -1 : 2 * row.size()));
    if (row != null) {
      row.forEach(
          (name, value) -> {
            fields.add(name);
            fields.add(value);
            chars += name.length() + value.length();
          });
    }
  }

  /** Returns whether there was anything to delete. */
  boolean drop() {
    if (note.isEmpty()) {
      return false;
    }

    forEach((key, row) -> write(key, null));
    flush();
    redis.del(noteKey);
    return true;
  }

  /** Sends the rows so far, with a note that says that more will come. */
  void flush() {
    finish(writing);
  }

  /** Sends the last rows together with their note. */
  void finish(String next) {
    String afterPrefix = Integer.toString(prefix.length() + 1);
    List<?> refusal =
        (List<?>)
            redis.eval(
                SCRIPT,
                Stream.concat(Stream.of(noteKey, listKey), keys.stream()).toList(),
                Stream.concat(Stream.of(note, writing, next, afterPrefix), fields.stream())
                    .toList());
    if (refusal.size() == 1) {
      throw RefineryException.failed(
          "Redis was flushed, or written by another run, during the delivery. The next one puts it"
              + " right.");
    } else if (!refusal.isEmpty()) {
      throw RefineryException.failed(
              "Redis has a key \"%s\" that Refinery did not write. Delete it, or rename the table."
                  .formatted(refusal.get(1)))
          .quotingRows("Redis has a row's key that Refinery did not write.");
    }
    note = next;
    keys.clear();
    fields.clear();
    chars = 0;
  }
}
