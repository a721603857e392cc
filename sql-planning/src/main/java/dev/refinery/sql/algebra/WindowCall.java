package dev.refinery.sql.algebra;

import java.io.Serializable;
import java.util.function.UnaryOperator;

/** An aggregate of each row's frame. */
public record WindowCall(AggregateCall call, Frame frame) implements Serializable {
  public WindowCall map(UnaryOperator<Expr> mapper) {
    return new WindowCall(call.map(mapper), frame);
  }
}
