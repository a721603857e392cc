package dev.refinery.lake.parquet;

import com.google.common.io.CountingOutputStream;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.OutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.PositionOutputStream;

/** One of Iceberg's files as Parquet's library wants it. Iceberg keeps its own adapter private. */
record StreamOutputFile(org.apache.iceberg.io.OutputFile file) implements OutputFile {
  @Override
  public PositionOutputStream create(long blockSize) {
    return positioned(file.create());
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSize) {
    return positioned(file.createOrOverwrite());
  }

  /** The footer is written a few bytes at a time, and a local file has no buffer of its own. */
  private static PositionOutputStream positioned(OutputStream stream) {
    CountingOutputStream counted = new CountingOutputStream(new BufferedOutputStream(stream));
    return new DelegatingPositionOutputStream(counted) {
      @Override
      public long getPos() {
        return counted.getCount();
      }
    };
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
