package dev.refinery.bench.workload;

import java.math.BigDecimal;
import java.util.List;

/** A TPC-H part, as one record has it. */
record Part(io.trino.tpch.Part generated, String name, long seq) {
  /** In the order of {@link Output#PARTS}. */
  List<Object> row() {
    return List.of(
        generated.getPartKey(),
        name,
        generated.getManufacturer(),
        generated.getBrand(),
        generated.getType(),
        (long) generated.getSize(),
        generated.getContainer(),
        BigDecimal.valueOf(generated.getRetailPriceInCents(), 2),
        generated.getComment(),
        seq);
  }
}
