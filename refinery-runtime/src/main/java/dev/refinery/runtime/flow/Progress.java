package dev.refinery.runtime.flow;

import org.apache.flink.streaming.api.watermark.Watermark;

/** How far a job has come with what it was planned for. It travels as Flink's watermark. */
public enum Progress {
  /** Some stored rows or records have yet to be read, so no table is whole. */
  LOADING,
  /** At each barrier, every changelog adds up to its table. */
  WHOLE,
  CAUGHT_UP;

  public static Progress of(Watermark mark) {
    return mark.equals(Watermark.MAX_WATERMARK)
        ? CAUGHT_UP
        : mark.getTimestamp() > 0 ? WHOLE : LOADING;
  }

  public Watermark watermark() {
    return this == CAUGHT_UP ? Watermark.MAX_WATERMARK : new Watermark(this == WHOLE ? 1 : 0);
  }

  public boolean isWhole() {
    return this != LOADING;
  }
}
