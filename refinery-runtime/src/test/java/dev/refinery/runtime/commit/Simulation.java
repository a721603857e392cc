package dev.refinery.runtime.commit;

import static com.google.common.base.Preconditions.checkState;
import static dev.refinery.runtime.commit.CommitOracle.LOG;
import static dev.refinery.runtime.commit.CommitOracle.NEWEST;
import static dev.refinery.runtime.commit.CommitOracle.NO_KEY;
import static dev.refinery.runtime.commit.CommitOracle.REJECTS;

import com.google.common.base.Throwables;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.runtime.commit.MemoryCatalog.Swap;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/**
 * One project's life, from an empty catalog on, under faults that a seed decides. Runs follow and
 * overlap each other until the faults are spent; then one more has to catch up.
 */
final class Simulation implements MemoryCatalog.Network {
  static final int FAULTS = 100;
  private static final int STEPS_WITHOUT_FAULT_MAX = 2000;
  private static final int RUNS_AT_ONCE_MAX = 3;
  private static final int STEPS_SHOWN = 120;

  /** What a client sees of a catalog that is away. */
  static final class Unanswered extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Unwinds a process that has died. Whatever it still tries has no effect. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private record InFlight(Swap swap, String run) {}

  private final long seed;
  private final Random random;
  private final Turns turns;
  private final Set<Fault> enabled = EnumSet.copyOf(Fault.MILD);

  private final List<Long> input = new ArrayList<>();
  private final Map<String, TableMetadata> tables = new HashMap<>();
  private final MemoryFiles files = new MemoryFiles(this::beforeDelete);
  private final StoredRows stored = new StoredRows(files);
  private final CommitOracle oracle = new CommitOracle(input, tables, stored, files);
  private final MemoryCatalog catalog = new MemoryCatalog(tables, files, this);
  private final Lake lake = new Lake(LakeAddress.NOWHERE, catalog);
  private final OtherEngine engine = new OtherEngine(tables, catalog, stored);
  private final SimulatedCheckpoints checkpoints;
  private final Multiset<Fault> injected = EnumMultiset.create(Fault.class);
  private final List<String> trace = new ArrayList<>();
  private final Set<String> dead = new HashSet<>();
  private final List<String> claims = new ArrayList<>();
  private final List<InFlight> inFlight = new ArrayList<>();
  private Map<String, TableMetadata> backup = Map.of();
  private int runs;
  private int stepsLeftInTurn;
  private int stepsWithoutFault;

  /** Whether the catalog's client is something other than a run, which meets no faults. */
  private boolean outsider;

  private @Nullable Throwable failure;

  Simulation(long seed, Path folder) {
    this.seed = seed;
    random = new Random(new SplittableRandom(seed).nextLong());
    turns = new Turns(random);
    checkpoints = new SimulatedCheckpoints(folder);
    // With every kind at once, a job would seldom keep its state for long enough to go wrong.
    int severity = draw(4);
    Stream.of(Fault.values()).filter(fault -> draw(4) < severity).forEach(enabled::add);
  }

  /** Throws if an invariant breaks. */
  Simulation run() {
    while (failure == null && !calm()) {
      startRun();
      turns.runAll();
    }
    if (failure == null) {
      inFlight.clear();
      input.add(0L);
      startRun();
      turns.runAll();
    }
    if (failure == null) {
      guarded(oracle::checkCaughtUp);
    }
    if (failure != null) {
      throw new AssertionError(
          "Seed %d: %s%nReplay it with -Dseed=%d. Its last steps:%n%s"
              .formatted(
                  seed,
                  failure.getMessage(),
                  seed,
                  String.join(
                      "\n", trace.subList(Math.max(0, trace.size() - STEPS_SHOWN), trace.size()))),
          failure);
    }
    return this;
  }

  Multiset<Fault> injected() {
    return injected;
  }

  List<String> trace() {
    return trace;
  }

  List<Long> input() {
    return input;
  }

  StoredRows stored() {
    return stored;
  }

  SimulatedCheckpoints checkpoints() {
    return checkpoints;
  }

  int draw(int bound) {
    return random.nextInt(bound);
  }

  /** Whether a job that has committed up to this offset is done. Until the calm, records come. */
  boolean endsAt(long offset) {
    return calm() && offset == input.size();
  }

  /** Grows the input, so that a job at this offset has something to read. */
  void produceBeyond(long offset) {
    while (!calm() && input.size() < offset + 2) {
      input.add(draw(6) == 0 ? NO_KEY : draw(4));
    }
  }

  private boolean calm() {
    return injected.size() >= FAULTS;
  }

  private void startRun() {
    String name = "run " + ++runs;
    turns.add(
        name,
        () ->
            guarded(
                () -> {
                  damageWhileDown();
                  String definition = "definition " + injected.count(Fault.DEFINITION_CHANGED);
                  new SimulatedRun(this, lake, name, definition).run();
                }));
  }

  private void guarded(Runnable code) {
    try {
      code.run();
    } catch (Crash
        | Unanswered
        | CommitFailedException
        | CommitStateUnknownException
        | AlreadyExistsException ended) {
      note("ends");
    } catch (Invariant.Broken broken) {
      fail(broken);
    } catch (RuntimeException | Error other) {
      String message = String.valueOf(Throwables.getRootCause(other).getMessage());
      if (message.contains("has taken over") || message.contains("has ended this job")) {
        note("has lost the log");
      } else {
        fail(Invariant.FAILURES_ARE_EXPECTED.broken(other.toString()).initCause(other));
      }
    }
  }

  private void fail(Throwable broken) {
    failure = failure == null ? broken : failure;
  }

  private void damageWhileDown() {
    boolean alone = turns.live() == 1 && inFlight.isEmpty();
    strikes(Fault.CHECKPOINTS_LOST, 8, checkpoints::loseAll);
    strikes(Fault.CHECKPOINT_STALE, 5, () -> checkpoints.goBack(1 + draw(2)));
    strikes(Fault.DEFINITION_CHANGED, 12, () -> tables.containsKey(LOG));
    strikes(Fault.UNCOMMITTED_FILES_DELETED, 6, () -> alone && deleteOrphans());
    strikes(Fault.CATALOG_RESTORED, 5, () -> alone && restoreCatalog());
  }

  private boolean deleteOrphans() {
    List<String> orphans =
        files.locations().stream()
            .filter(file -> file.endsWith(".parquet") && !oracle.isCommitted(file))
            .toList();
    files.deleteFiles(orphans);
    return !orphans.isEmpty();
  }

  private boolean restoreCatalog() {
    boolean differs = !backup.isEmpty() && !backup.equals(tables);
    if (differs) {
      tables.clear();
      tables.putAll(backup);
    }
    return differs;
  }

  /** A point at which anything can happen, before the current run does what it says. */
  void step(String what) {
    requireAlive();
    Invariant.CATCHES_UP.check(
        ++stepsWithoutFault < STEPS_WITHOUT_FAULT_MAX, "a run goes in circles");
    strikes(Fault.TAKEOVER, 60, this::startSecondRun);
    strikes(Fault.CLAIM_WITHDRAWN, 1000, this::withdrawClaim);
    strikes(
        Fault.OTHER_ENGINE_COMPACTS,
        100,
        () -> engine.compact(oneOf(List.of(LOG, REJECTS, CommitOracle.RAW, NEWEST))));
    strikes(Fault.OTHER_ENGINE_ADDS_ROW, 300, () -> engine.addRow(oneOf(List.of(REJECTS, NEWEST))));
    if (--stepsLeftInTurn <= 0) {
      // Short turns make races, and long ones let a run make commits while another is stalled.
      stepsLeftInTurn = 1 + draw(draw(2) == 0 ? 10 : 300);
      turns.pass();
      requireAlive();
    }
    if (!inFlight.isEmpty() && draw(16) == 0) {
      InFlight late = inFlight.remove(0);
      land(late.swap(), late.run());
    }
    if (draw(200) == 0) {
      backup = Map.copyOf(tables);
    }
    note(what);
    if (strikes(Fault.CRASH_BEFORE_STEP, 150, () -> true)) {
      crash();
    }
  }

  private boolean startSecondRun() {
    boolean room = turns.live() < RUNS_AT_ONCE_MAX;
    if (room) {
      startRun();
      stepsLeftInTurn = 0;
    }
    return room;
  }

  private boolean withdrawClaim() {
    boolean owns = turns.current().equals(owner());
    if (owns) {
      CommitLog.ensure(lake, SimulatedWriters.name(LOG)).withdraw(turns.current());
    }
    return owns;
  }

  private @Nullable String owner() {
    return tables.containsKey(LOG) ? tables.get(LOG).property("refinery.owner", null) : null;
  }

  @Override
  public void read(String table) {
    if (!outsider) {
      step("reads " + table);
      if (strikes(Fault.READ_UNANSWERED, 200, () -> true)) {
        throw new Unanswered();
      }
    }
  }

  @Override
  public void commit(Swap swap) {
    if (outsider) {
      checkState(swap.applyTo(tables));
      oracle.keepFilesOf(swap);
      return;
    }
    step("commits to " + swap.table());
    if (strikes(Fault.COMMIT_REFUSED, 5, () -> true)) {
      throw new CommitFailedException("Refused");
    }
    boolean late =
        strikes(
            Fault.REPLY_LOST_LANDS_LATE,
            12,
            () -> inFlight.add(new InFlight(swap, turns.current())));
    if (late || strikes(Fault.REPLY_LOST_NOT_LANDED, 20, () -> true)) {
      throw new CommitStateUnknownException(new Unanswered());
    }
    if (!land(swap, turns.current()) || strikes(Fault.REPLY_LOST_RETRY_REFUSED)) {
      throw new CommitFailedException("Conflict");
    }
    if (strikes(Fault.REPLY_LOST_LANDED)) {
      throw new CommitStateUnknownException(new Unanswered());
    }
    if (strikes(Fault.CRASH_AFTER_COMMIT, 12, () -> true)) {
      crash();
    }
  }

  private boolean land(Swap swap, String run) {
    boolean owned = run.equals(owner());
    if (!swap.applyTo(tables)) {
      return false;
    }
    trace.add("  %s lands in %s".formatted(run, swap.table()));
    if (!owned && run.equals(owner())) {
      claims.add(run);
    }
    boolean mayStartOver = !Fault.MILD.containsAll(injected.elementSet());
    judge(() -> oracle.landed(swap, claims.lastIndexOf(run) + 1, owned, mayStartOver));
    return true;
  }

  private void beforeDelete(String file) {
    if (!outsider) {
      requireAlive();
    }
    judge(() -> oracle.deleting(file));
  }

  /** The product would swallow much of what a check can throw. */
  private void judge(Runnable check) {
    try {
      check.run();
    } catch (RuntimeException | Invariant.Broken broken) {
      fail(broken);
      throw new Crash();
    }
  }

  boolean strikes(Fault fault) {
    return strikes(fault, 3, () -> true);
  }

  /** Once in so many times, tries the fault. It counts only if {@code effect} says it had one. */
  private boolean strikes(Fault fault, int times, BooleanSupplier effect) {
    if (calm() || !enabled.contains(fault) || draw(times) != 0) {
      return false;
    }
    outsider = true;
    boolean struck = effect.getAsBoolean();
    outsider = false;
    if (struck) {
      injected.add(fault);
      stepsWithoutFault = 0;
      trace.add("  " + fault);
    }
    return struck;
  }

  private String oneOf(List<String> choices) {
    return choices.get(draw(choices.size()));
  }

  private void crash() {
    dead.add(turns.current());
    throw new Crash();
  }

  private void requireAlive() {
    if (failure != null || dead.contains(turns.current())) {
      throw new Crash();
    }
  }

  void note(String what) {
    if (failure == null) {
      trace.add(turns.current() + " " + what);
    }
  }
}
