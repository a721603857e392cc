package dev.refinery.bench.workload;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;

/** A TPC-H line item, as one record has it. */
record Line(
    long orderKey,
    long lineNumber,
    long partKey,
    long supplierKey,
    BigDecimal quantity,
    BigDecimal extendedPrice,
    BigDecimal discount,
    BigDecimal tax,
    String returnFlag,
    String status,
    LocalDate shipDate,
    LocalDate commitDate,
    LocalDate receiptDate,
    String shipInstructions,
    String shipMode,
    String comment,
    long seq) {

  /** In the order of {@link Output#LINE_ITEMS}. */
  List<Object> row() {
    return List.of(
        orderKey,
        lineNumber,
        partKey,
        supplierKey,
        quantity,
        extendedPrice,
        discount,
        tax,
        returnFlag,
        status,
        shipDate,
        commitDate,
        receiptDate,
        shipInstructions,
        shipMode,
        comment,
        seq);
  }

  BigDecimal total() {
    return extendedPrice
        .multiply(BigDecimal.ONE.subtract(discount))
        .multiply(BigDecimal.ONE.add(tax));
  }
}
