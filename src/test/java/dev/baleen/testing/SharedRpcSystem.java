package dev.baleen.testing;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;

/**
 * Flink loads Pekko's classes anew for each cluster, which would take half of the tests' time. Here
 * all clusters share them.
 */
public final class SharedRpcSystem implements RpcSystemLoader {
  private static final RpcSystem REAL =
      new PekkoRpcSystemLoader()
          .loadRpcSystem(
              Configuration.fromMap(
                  Map.of("io.tmp.dirs", Path.of("target").toAbsolutePath().toString())));

  @Override
  public int getLoadPriority() {
    return Integer.MIN_VALUE;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration unused) {
    return (RpcSystem)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {RpcSystem.class},
            (proxy, method, arguments) ->
                method.getName().equals("close") ? null : method.invoke(REAL, arguments));
  }
}
