package dev.refinery.bench.parts;

import dev.refinery.bench.lake.IcebergLake;
import dev.refinery.bench.lake.Lake;
import dev.refinery.bench.lake.PaimonLake;
import dev.refinery.bench.process.Command;
import dev.refinery.bench.process.Usage;
import dev.refinery.bench.report.Contender;
import dev.refinery.bench.report.Load;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.workload.Output;
import dev.refinery.bench.workload.Workload;
import java.nio.file.Path;
import java.util.List;

/** Loads the workload with the other engines. */
record Peers(Settings settings, Site site, Report report) {
  /** Gives 200,000 events a batch at the default scale, and eight batches at any. */
  private static final int SPARK_BATCH_AT_SCALE_1 = 1_000_000;

  IcebergLake flinkSql() throws Exception {
    Path folder = folder(Contender.FLINK_SQL);
    IcebergLake lake = IcebergLake.inWarehouse(folder.resolve("warehouse"));
    load(Contender.FLINK_SQL, jvm().flink("iceberg", site.feed().address(), folder), lake);
    return lake;
  }

  void paimon() throws Exception {
    Path folder = folder(Contender.PAIMON);
    load(
        Contender.PAIMON,
        jvm().flink("paimon", site.feed().address(), folder),
        new PaimonLake(folder.resolve("warehouse")));
  }

  void spark() throws Exception {
    Path folder = folder(Contender.SPARK);
    String batchEvents = Long.toString(Math.round(SPARK_BATCH_AT_SCALE_1 * settings.scale()));
    List<String> arguments = List.of(batchEvents, site.feed().address(), folder.toString());
    load(
        Contender.SPARK,
        jvm().spark("MergeJob", arguments, folder),
        IcebergLake.inWarehouse(folder.resolve("warehouse")));
  }

  private void load(Contender peer, Command command, Lake lake) throws Exception {
    Usage usage = command.run(site.timeout());
    Workload workload = site.feed().workload();
    lake.check(workload.expected(), Output.PHASE_ONE);
    report.put(peer, new Load(workload.events(), usage, lake.snapshots(Output.SALES)));
  }

  private PeerJvm jvm() {
    return new PeerJvm(settings);
  }

  private Path folder(Contender peer) {
    return settings.work().resolve(peer.key());
  }
}
