package dev.refinery.chaos;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

import com.google.common.base.Stopwatch;
import dev.refinery.chaos.CheckpointFiles.Damage;
import dev.refinery.property.Scope;
import dev.refinery.property.Workload;
import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Keeps {@code run --follow} going, and does to it what each {@link Fault} says. */
final class Chaos implements AutoCloseable {
  private static final Duration COMMIT_EVERY = Duration.ofSeconds(1);
  private static final String RETAIN = "retain: {snapshots: 1m, orphans: 20s}\n";

  /** Early, in the middle and last in a commit of either job. */
  private static final List<String> TABLES =
      List.of(
          "shop.orders",
          "shop.large_orders",
          "shop.left_join",
          "shop.customer_totals",
          "shop_raw.orders",
          "shop_raw.customers",
          Workload.LOG,
          "shop_mart.order_facts",
          "shop_mart.region_facts",
          Workload.CONSUMER_LOG);

  private final Path project;
  private final Broker broker;
  private final Workload workload;
  private final CheckpointFiles checkpoints;
  private final Stopwatch sinceStart = Stopwatch.createStarted();
  private Duration startUp = Duration.ZERO;
  private boolean starting = true;
  private int parallelism = 2;
  private int edits;
  private RefineryProcess process;

  /** Returns once both jobs have committed records that are newer than the call. */
  interface Progress {
    void await(RefineryProcess process);
  }

  Chaos(Path project, Broker broker, Workload workload) throws IOException {
    this.workload = workload;
    this.project = project;
    this.broker = broker;
    checkpoints = CheckpointFiles.of(project);
    process = start();
  }

  int edits() {
    return edits;
  }

  RefineryProcess process() {
    return process;
  }

  void awaitRecovery(Progress progress) {
    progress.await(process);
    if (starting) {
      startUp = sinceStart.elapsed();
      starting = false;
    }
  }

  /** Returns which variant it was, once it has taken effect. */
  String inflict(Fault fault, Progress progress) throws IOException {
    Duration span = starting && fault.kind() == Fault.Kind.KILL ? startUp : COMMIT_EVERY;
    sleepUninterruptibly(Duration.ofMillis((long) (fault.moment() * span.toMillis())));
    return switch (fault.kind()) {
      case KILL -> {
        String variant = starting ? "while starting" : "while running";
        killThen(() -> {});
        yield variant;
      }
      case DEATH_IN_COMMIT -> {
        // The first table of a commit has none before it.
        String table = fault.anyOf(TABLES.subList(1, TABLES.size()));
        FaultyCatalog.haltBeforeCommit(project, table);
        process.awaitExit(FaultyCatalog.HALTED);
        process = start();
        yield "before " + table;
      }
      case BROKER_RESTART -> {
        boolean kill = fault.inTurn(List.of(true, false));
        broker.restart(kill);
        yield kill ? "killed" : "clean";
      }
      case LOST_REPLY -> {
        Reply reply = fault.inTurn(List.of(Reply.values()));
        FaultyCatalog.loseReply(project, fault.anyOf(TABLES), reply);
        process.await("a commit to " + fault.anyOf(TABLES), () -> !FaultyCatalog.isArmed(project));
        yield reply.name();
      }
      case LOST_CHECKPOINTS -> {
        killThen(checkpoints::delete);
        yield "all";
      }
      case STALE_CHECKPOINTS -> {
        Map<Path, byte[]> backup = checkpoints.backUp();
        progress.await(process);
        killThen(() -> checkpoints.restore(backup));
        yield "a few commits old";
      }
      case DAMAGED_CHECKPOINT -> {
        Damage damage = fault.inTurn(List.of(Damage.values()));
        killThen(() -> checkpoints.damage(damage));
        yield damage.name();
      }
      case RESCALE -> rescale(fault);
      case NEW_FIELD -> {
        workload.changeFields();
        yield "in orders and customers";
      }
      case EDIT -> {
        if (fault.inTurn(List.of(true, false))) {
          process.stop();
        } else {
          process.kill();
        }
        edits++;
        process = start();
        yield edits % 2 == 1 ? "adding a table" : "removing a table";
      }
    };
  }

  private String rescale(Fault fault) throws IOException {
    parallelism = (parallelism + fault.anyOf(List.of(0, 1))) % 3 + 1;
    if (fault.inTurn(List.of(true, false))) {
      process.stop();
    } else {
      process.kill();
    }
    process = start();
    return "to " + parallelism;
  }

  /**
   * A rule that no record fails changes no answer, but has its source and each of its readers built
   * again, from the others' stored rows.
   */
  private String edited(String yaml) {
    return yaml.replace(
            "\n  customers:\n", "\n  customers:\n    expect: {any: id > " + -(edits / 2) + "}\n")
        .replace("\ntables:\n", "\ntables:\n" + EditedTables.yaml(edits));
  }

  private interface Mishap {
    void happen() throws IOException;
  }

  private void killThen(Mishap mishap) throws IOException {
    process.kill();
    mishap.happen();
    process = start();
  }

  private RefineryProcess start() throws IOException {
    String profile =
        """
        kafka: {bootstrap.servers: "%s"}
        flink: {parallelism.default: %d}
        %s
        """
            .formatted(broker.address(), parallelism, FaultyCatalog.profile(project));
    Files.writeString(
        project.resolve("refinery.yaml"),
        edited(Workload.project(Scope.SMALL, COMMIT_EVERY.toMillis() + "ms", profile)) + RETAIN);
    starting = true;
    sinceStart.reset().start();
    return RefineryProcess.start(project, "run", "--follow");
  }

  @Override
  public void close() {
    process.close();
  }
}
