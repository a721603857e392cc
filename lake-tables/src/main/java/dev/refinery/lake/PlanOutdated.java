package dev.refinery.lake;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/** Stops a job whose plan does not fit the data or the tables any more. Planning again mends it. */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class PlanOutdated extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public PlanOutdated(String reason) {
    super(reason);
  }

  public static PlanOutdated changedByAnother(TableName table) {
    return new PlanOutdated("another writer changed " + table);
  }
}
