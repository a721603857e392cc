package dev.refinery.consumers.redis;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.consumers.destination.DeliveredSnapshot;
import dev.refinery.consumers.destination.Destination;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Rows in Redis, to be looked up by key. A table with a note of its snapshot gets the changes
 * since. Any other is read, and gets the rows in which it differs.
 */
public record RedisDestination(Owner owner, DestinationSpec.Redis address) implements Destination {
  private static final int CONNECT_MILLIS = 5_000;
  private static final int ANSWER_MILLIS = 25_000;
  private static final int COMPARISONS_MAX = 5;
  private static final Duration BETWEEN_COMPARISONS = Duration.ofMillis(300);
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  public void tryConnecting() {
    try (Jedis redis = connect()) {
      // A server that wants a password says so only when it is asked for something.
      redis.ping();
    }
  }

  @Override
  public void deliver(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered) {
    List<String> failures = new ArrayList<>();
    List<String> withoutRows = new ArrayList<>();
    try (Jedis redis = connect()) {
      for (FollowedTable table : tables) {
        try {
          bringUp(open(redis, table), lake, commit, table);
        } catch (RefineryException e) {
          failures.add("table %s: %s".formatted(table.name(), e.getMessage()));
          withoutRows.add("table %s: %s".formatted(table.name(), RefineryException.withoutRows(e)));
        }
      }
    }
    if (!failures.isEmpty()) {
      throw RefineryException.failed(String.join(" ", failures))
          .quotingRows(String.join(" ", withoutRows));
    }
  }

  private static void bringUp(RedisTable target, Lake lake, Commit commit, FollowedTable table) {
    DeliveredSnapshot next = DeliveredSnapshot.of(commit, table);
    Optional<DeliveredSnapshot> held = progress(target.note());
    if (held.filter(progress -> progress.equals(next) || progress.isPast(next)).isPresent()) {
      return;
    }
    TableSnapshot snapshot = table.at(lake, commit);
    RedisRows rows = new RedisRows(snapshot, table.key());
    Optional<List<FileChange>> changes = held.flatMap(from -> from.changesTo(next, snapshot));
    if (changes.isPresent()) {
      rows.writesFor(changes.get(), target::write);
    } else {
      // With a note in place, a flush of Redis cannot pass unnoticed while it is read.
      target.flush();
      rows.writesFrom(target, target::write);
    }
    target.finish(JSON.valueToTree(next).toString());
  }

  private static Optional<DeliveredSnapshot> progress(String note) {
    if (note.isEmpty() || note.startsWith(RedisTable.WRITING)) {
      return Optional.empty();
    }
    try {
      return Optional.of(JSON.readValue(note, DeliveredSnapshot.class));
    } catch (JsonProcessingException e) {
      throw RefineryException.failed(
          "its key that ends in .refinery-note was not written by Refinery. Delete that key.");
    }
  }

  @Override
  public List<String> differences(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered) {
    try (Jedis redis = connect()) {
      return tables.stream()
          .flatMap(table -> settledDifference(redis, lake, commit, table).stream())
          .toList();
    }
  }

  /** Redis has no snapshots, so a difference counts only if no delivery came in between. */
  private Optional<String> settledDifference(
      Jedis redis, Lake lake, Commit commit, FollowedTable table) {
    for (int attempt = 0; attempt < COMPARISONS_MAX; attempt++) {
      RedisTable target = open(redis, table);
      if (target.note().isEmpty()) {
        return Optional.of(table.missing(commit));
      }
      Optional<DeliveredSnapshot> held = progress(target.note());
      if (held.isPresent()) {
        Optional<String> difference = difference(target, held.get(), lake, table);
        if (difference.isEmpty() || target.storedNote().equals(target.note())) {
          return difference;
        }
      }
      Uninterruptibles.sleepUninterruptibly(BETWEEN_COMPARISONS);
    }
    return Optional.of(
        table.name() + " is in the middle of a delivery. Verify after a run that has ended.");
  }

  private static Optional<String> difference(
      RedisTable target, DeliveredSnapshot held, Lake lake, FollowedTable table) {
    return table.difference(
        lake,
        held.snapshot(),
        held.commit(),
        snapshot ->
            new RedisRows(snapshot, held.key())
                .difference(target, key -> false)
                .map(key -> table.name() + " differs at " + RowValues.toJson(target.nameOf(key))));
  }

  @Override
  public boolean drop(Lake lake, FollowedTable table) {
    try (Jedis redis = connect()) {
      return open(redis, table).drop();
    }
  }

  private RedisTable open(Jedis redis, FollowedTable table) {
    return new RedisTable(redis, String.join(":", owner.project(), owner.consumer(), table.name()));
  }

  private Jedis connect() {
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder()
            .autoNegotiateProtocol(false)
            .user(address.user())
            .password(address.password())
            .database(address.database())
            .connectionTimeoutMillis(CONNECT_MILLIS)
            .socketTimeoutMillis(ANSWER_MILLIS);
    if (address.tls()) {
      config.sslOptions(SslOptions.builder().build());
    }
    return new Jedis(new HostAndPort(address.host(), address.port()), config.build());
  }

  /** A server can quote the command that it refuses. */
  @Override
  public String explainForeign(Exception failure) {
    Throwable root = Throwables.getRootCause(failure);
    String text =
        root instanceof JedisException ? requireNonNull(root.getMessage()) : root.toString();
    return address.password() == null ? text : text.replace(address.password(), "<password>");
  }
}
