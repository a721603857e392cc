package dev.refinery.lake.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import org.apache.flink.api.java.typeutils.runtime.DataOutputViewStream;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Compresses each page in one call. Parquet's codec sets up a stream, with its window, for each.
 */
final class PageCompressor implements CompressionCodecFactory.BytesInputCompressor {
  private static final int LEVEL = 1;

  private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(LEVEL);
  private final DataOutputSerializer page = new DataOutputSerializer(LeafColumn.FIRST_CAPACITY);
  private byte[] compressed = {};

  /** The result holds until the next call. */
  @Override
  public BytesInput compress(BytesInput bytes) throws IOException {
    page.clear();
    bytes.writeAllTo(new DataOutputViewStream(page));
    int bound = Math.toIntExact(Zstd.compressBound(page.length()));
    if (compressed.length < bound) {
      compressed = new byte[bound];
    }
    int length =
        zstd.compressByteArray(compressed, 0, bound, page.getSharedBuffer(), 0, page.length());
    return BytesInput.from(compressed, 0, length);
  }

  @Override
  public CompressionCodecName getCodecName() {
    return CompressionCodecName.ZSTD;
  }

  @Override
  public void release() {
    zstd.close();
  }
}
