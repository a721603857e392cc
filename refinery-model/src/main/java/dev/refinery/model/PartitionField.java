package dev.refinery.model;

import java.io.Serializable;

/**
 * One entry of {@code partition_by}.
 *
 * @param width the number of buckets or the truncation's width; 0 for other transforms
 */
public record PartitionField(Transform transform, String column, int width)
    implements Serializable {
  public enum Transform {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    BUCKET,
    TRUNCATE
  }
}
