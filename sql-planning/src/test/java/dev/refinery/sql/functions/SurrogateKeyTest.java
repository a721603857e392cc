package dev.refinery.sql.functions;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class SurrogateKeyTest {
  private final SurrogateKey key = new SurrogateKey();

  /** The expected value is the start of {@code printf 'n1:7s4:Zoëz0:' | sha256sum}. */
  @Test
  void isTheDocumentedHash() {
    assertThat(key.eval(7L, "Zoë", null)).isEqualTo("f72bcc45190ead5148c7bf3fde03dd64");
  }

  @Test
  void equalNumbersOfAnyTypeAgree() {
    assertThat(
            List.of(key.eval(70), key.eval(70.0), key.eval(70f), key.eval(new BigDecimal("70.00"))))
        .containsOnly(key.eval(70L));
    assertThat(key.eval(0.1)).isEqualTo(key.eval(new BigDecimal("0.10")));
    assertThat(key.eval(0x1p60)).isEqualTo(key.eval(1L << 60));
    assertThat(key.eval(-0.0)).isEqualTo(key.eval(0));
  }

  @Test
  void nullsEmptyTextAndShiftedSeparatorsDiffer() {
    assertThat(
            List.of(
                key.eval("x-", "y"),
                key.eval("x", "-y"),
                key.eval("", "x"),
                key.eval(null, "x"),
                key.eval("x", null),
                key.eval("x", ""),
                key.eval("xs0:"),
                key.eval("1"),
                key.eval(1)))
        .doesNotHaveDuplicates();
  }
}
