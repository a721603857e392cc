package dev.refinery.lake.log;

import dev.refinery.lake.TableName;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells the followers of a log in this process of its next commit at once. So they can ask the
 * catalog seldom, which they must still do for the commits of other processes.
 */
final class CommitBell {
  private static final Map<TableName, CompletableFuture<Void>> NEXT = new ConcurrentHashMap<>();

  private CommitBell() {}

  static CompletableFuture<Void> next(TableName log) {
    return NEXT.computeIfAbsent(log, unused -> new CompletableFuture<>());
  }

  static void ring(TableName log) {
    CompletableFuture<Void> waiting = NEXT.remove(log);
    if (waiting != null) {
      waiting.complete(null);
    }
  }
}
