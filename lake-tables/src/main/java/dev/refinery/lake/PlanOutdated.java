package dev.refinery.lake;

/** Stops a job whose plan does not fit the data or the tables any more. Planning again mends it. */
public final class PlanOutdated extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public PlanOutdated(String reason) {
    super(reason);
  }

  public static PlanOutdated changedByAnother(TableName table) {
    return new PlanOutdated("another writer changed " + table);
  }
}
