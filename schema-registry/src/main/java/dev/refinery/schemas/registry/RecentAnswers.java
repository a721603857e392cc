package dev.refinery.schemas.registry;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.model.RefineryException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a registry has lately said about ids. Each thread needs its own. */
public final class RecentAnswers implements AutoCloseable {
  /** A registry that was set up again gives its ids to other schemas. */
  static final Duration TRUSTED_FOR = Duration.ofSeconds(10);

  /** One server of a registry may hear of a schema a moment after another has given out its id. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final Supplier<SchemaRegistry> opener;
  private final Ticker ticker;
  private final Map<Integer, Answer> known = new HashMap<>();
  private final Stopwatch sinceFetch;
  private Set<Integer> unknown = new HashSet<>();
  private Set<Integer> unknownBefore = Set.of();
  private @Nullable SchemaRegistry registry;

  private record Answer(String schema, Stopwatch age) {}

  /** The client is opened for the first question. */
  public RecentAnswers(RegistryAccess access) {
    this(access::open, Ticker.systemTicker());
  }

  RecentAnswers(Supplier<SchemaRegistry> opener, Ticker ticker) {
    this.opener = opener;
    this.ticker = ticker;
    sinceFetch = Stopwatch.createStarted(ticker);
  }

  /** That an id was unknown says nothing about records that are fetched after it was asked for. */
  public void beforeFetch() {
    sinceFetch.reset().start();
    if (!unknown.isEmpty()) {
      unknownBefore = unknown;
      unknown = new HashSet<>();
    }
  }

  /** Null if the registry has no Avro schema by that id; throws if it cannot say. */
  public @Nullable String find(int id) {
    Answer answer = known.get(id);
    if (answer != null) {
      return answer.age().elapsed().compareTo(TRUSTED_FOR) < 0
          ? answer.schema()
          : renew(id, answer);
    }
    if (unknown.contains(id)) {
      return null;
    }
    Optional<String> schema = ask(id);
    Duration grace = GRACE.minus(sinceFetch.elapsed());
    if (schema.isEmpty() && !grace.isNegative() && !unknownBefore.contains(id)) {
      Uninterruptibles.sleepUninterruptibly(grace);
      schema = ask(id);
    }
    schema.ifPresentOrElse(text -> remember(id, text), () -> unknown.add(id));
    return schema.orElse(null);
  }

  /** Only another schema replaces an answer: producers that know an id go on without a registry. */
  private String renew(int id, Answer last) {
    try {
      return remember(id, ask(id).orElse(last.schema()));
    } catch (RefineryException away) {
      // All of them, so that a registry which hangs costs one timeout and not one for each id.
      known.values().forEach(answer -> answer.age().reset().start());
      return last.schema();
    }
  }

  private String remember(int id, String schema) {
    // Callers look the text up for every record, which is quick for the very same string.
    String shared = schema.intern();
    known.put(id, new Answer(shared, Stopwatch.createStarted(ticker)));
    return shared;
  }

  private Optional<String> ask(int id) {
    if (registry == null) {
      registry = opener.get();
    }
    return registry.avroSchema(id);
  }

  @Override
  public void close() {
    if (registry != null) {
      registry.close();
    }
  }
}
