package dev.refinery.sql.algebra;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;

/** A scalar function or operator, with its arguments. */
public record Call(Operator operator, List<Expr> args, LogicalType type) implements Expr {
  public Call {
    args = List.copyOf(args);
    type = Types.plain(type);
  }

  /** Of one of Refinery's own functions. */
  public static Call of(String function, LogicalType type, Expr... args) {
    return of(function, type, List.of(args));
  }

  public static Call of(String function, LogicalType type, List<? extends Expr> args) {
    return new Call(new Operator.Own(function), List.copyOf(args), type);
  }

  public String name() {
    return operator.name();
  }

  public Expr arg(int index) {
    return args.get(index);
  }

  @Override
  public Expr map(UnaryOperator<Expr> mapper) {
    return new Call(operator, args.stream().map(mapper).toList(), type);
  }

  @Override
  public Stream<Expr> parts() {
    return Streams.stream(
        Traverser.<Expr>forTree(part -> part instanceof Call call ? call.args : List.of())
            .depthFirstPreOrder(this));
  }

  @Override
  public boolean is(String function) {
    return operator instanceof Operator.Own && name().equals(function);
  }
}
