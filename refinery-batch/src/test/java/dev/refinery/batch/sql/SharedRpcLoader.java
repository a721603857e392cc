package dev.refinery.batch.sql;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.rpc.AddressResolution;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;
import org.jspecify.annotations.Nullable;

/**
 * Loads Flink's RPC library once for all the clusters in a test's JVM. Flink's own loader unpacks
 * it and loads its classes again for each, which is half the time of a small run. Each cluster
 * still gets actors of its own.
 */
public final class SharedRpcLoader implements RpcSystemLoader {
  private static final RpcSystem SHARED = new KeptOpen(load());

  /** The lowest goes first, and Flink's own has 0. */
  @Override
  public int getLoadPriority() {
    return -1;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration settings) {
    return SHARED;
  }

  private static RpcSystem load() {
    try {
      Path folder = Files.createTempDirectory("refinery-rpc");
      RpcSystem system =
          new PekkoRpcSystemLoader()
              .loadRpcSystem(new Configuration().set(CoreOptions.TMP_DIRS, folder.toString()));
      try (Stream<Path> unpacked = Files.walk(folder)) {
        unpacked.forEach(path -> path.toFile().deleteOnExit());
      }
      return system;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Passes on all but {@code close}. */
  private record KeptOpen(RpcSystem system) implements RpcSystem {
    @Override
    public RpcServiceBuilder localServiceBuilder(Configuration settings) {
      return system.localServiceBuilder(settings);
    }

    @Override
    public RpcServiceBuilder remoteServiceBuilder(
        Configuration settings, @Nullable String address, String ports) {
      return system.remoteServiceBuilder(settings, address, ports);
    }

    @Override
    public String getRpcUrl(
        String host,
        int port,
        String endpoint,
        AddressResolution resolution,
        Configuration settings)
        throws UnknownHostException {
      return system.getRpcUrl(host, port, endpoint, resolution, settings);
    }

    @Override
    public InetSocketAddress getInetSocketAddressFromRpcUrl(String url) throws Exception {
      return system.getInetSocketAddressFromRpcUrl(url);
    }

    @Override
    public long getMaximumMessageSizeInBytes(Configuration settings) {
      return system.getMaximumMessageSizeInBytes(settings);
    }
  }
}
