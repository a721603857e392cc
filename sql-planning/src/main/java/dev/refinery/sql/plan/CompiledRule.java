package dev.refinery.sql.plan;

import com.google.common.base.Throwables;
import dev.refinery.model.Rule;
import dev.refinery.sql.scalar.RowFailure;
import dev.refinery.sql.session.RowCheck;
import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** An {@code expect} rule that is ready to run. */
public record CompiledRule(Rule rule, RowCheck check) implements Serializable {

  /** Why a row fails it; null for one that passes. */
  public @Nullable String failure(RowData row) {
    String text = rule.check().text();
    try {
      return Boolean.FALSE.equals(check.test(row)) ? text.strip() + " is false" : null;
    } catch (RuntimeException e) {
      return text.strip() + " could not be worked out: " + cause(e);
    }
  }

  /** Not another exception's own message, which Java leaves out once it has been thrown often. */
  public static String cause(RuntimeException e) {
    return e instanceof RowFailure
        ? String.valueOf(e.getMessage())
        : Throwables.getRootCause(e).getClass().getSimpleName();
  }
}
