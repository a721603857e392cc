package dev.refinery.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ChecksumTest {
  private static final List<Object> AIR = row("AIR", 3, "10.50");
  private static final List<Object> RAIL = row("RAIL", 4, "7.25");

  @Test
  void orderDoesNotMatter() {
    assertThat(difference(List.of(RAIL, AIR))).isEmpty();
  }

  @Test
  void noticesAMissingOrDoubledRow() {
    assertThat(difference(List.of(AIR))).contains("brand_revenue has 1 rows, not 2");
    assertThat(difference(List.of(AIR, RAIL, RAIL))).contains("brand_revenue has 3 rows, not 2");
    assertThat(difference(List.of(AIR, AIR))).isPresent();
  }

  @Test
  void namesTheColumnOfAChangedValue() {
    assertThat(difference(List.of(AIR, row("RAIL", 4, "7.26"))))
        .contains("brand_revenue differs in revenue");
    assertThat(difference(List.of(AIR, Arrays.asList("Brand#1", "RAIL", null, RAIL.get(3)))))
        .contains("brand_revenue differs in line_count");
  }

  @Test
  void noticesValuesThatChangedRows() {
    assertThat(difference(List.of(row("AIR", 4, "10.50"), row("RAIL", 3, "7.25"))))
        .contains("brand_revenue differs in line_count");
  }

  private static List<Object> row(String shipMode, long lines, String revenue) {
    return List.of("Brand#1", shipMode, lines, new BigDecimal(revenue));
  }

  private static Optional<String> difference(List<List<Object>> rows) {
    return checksum(rows).differenceFrom(checksum(List.of(AIR, RAIL)));
  }

  private static Checksum checksum(List<List<Object>> rows) {
    Checksum checksum = new Checksum(Output.BRAND_REVENUE);
    rows.forEach(checksum::add);
    return checksum;
  }
}
