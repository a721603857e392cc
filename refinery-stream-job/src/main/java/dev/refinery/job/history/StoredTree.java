package dev.refinery.job.history;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set in keyed state, which has no order of its own to offer. It is a treap with a node to
 * each entry of the state, so an operation reads a logarithm of them and writes a few.
 */
final class StoredTree<V> {
  private static final long NONE = 0;
  private static final int CACHED_MAX = 1024;

  record Node<V>(V value, long left, long right) {
    long child(boolean lower) {
      return lower ? left : right;
    }

    Node<V> withChild(boolean lower, long id) {
      return lower ? new Node<>(value, id, right) : new Node<>(value, left, id);
    }
  }

  /** The ids of the root and of the newest node. */
  record Top(long root, long lastId) {
    static final Top EMPTY = new Top(NONE, NONE);
  }

  /** Where the nodes lie, by id. */
  interface Store<V> {
    Node<V> get(long id);

    /** Null removes the node. */
    void set(long id, @Nullable Node<V> node);
  }

  private final Store<V> store;
  private final Comparator<V> order;
  private final Map<Long, Node<V>> cached = new HashMap<>();
  private final Set<Long> changed = new HashSet<>();
  private long root;
  private long lastId;

  StoredTree(Store<V> store, Comparator<V> order, Top top) {
    this.store = store;
    this.order = order;
    root = top.root;
    lastId = top.lastId;
  }

  /** The value that ranks the same as {@code probe}. */
  @Nullable V find(V probe) {
    for (long id = root; id != NONE; ) {
      Node<V> node = read(id);
      int side = order.compare(probe, node.value);
      if (side == 0) {
        return node.value;
      }
      id = node.child(side < 0);
    }
    return null;
  }

  /** The next lower value, or without a probe the highest. */
  @Nullable V before(@Nullable V probe) {
    return neighbour(probe, true);
  }

  /** The next higher value, or without a probe the lowest. */
  @Nullable V after(@Nullable V probe) {
    return neighbour(probe, false);
  }

  private @Nullable V neighbour(@Nullable V probe, boolean lower) {
    V nearest = null;
    for (long id = root; id != NONE; ) {
      Node<V> node = read(id);
      boolean onThatSide =
          probe == null || Integer.signum(order.compare(node.value, probe)) == (lower ? -1 : 1);
      if (onThatSide) {
        nearest = node.value;
      }
      id = node.child(onThatSide != lower);
    }
    return nearest;
  }

  /** Adds a value, in place of any that ranks the same. */
  void put(V value) {
    root = put(root, value);
  }

  private long put(long id, V value) {
    if (id == NONE) {
      write(++lastId, new Node<>(value, NONE, NONE));
      return lastId;
    }
    Node<V> node = read(id);
    int side = order.compare(value, node.value);
    if (side == 0) {
      write(id, new Node<>(value, node.left, node.right));
      return id;
    }
    boolean lower = side < 0;
    long child = put(node.child(lower), value);
    if (child == node.child(lower)) {
      return id;
    } else if (priority(child) <= priority(id)) {
      write(id, node.withChild(lower, child));
      return id;
    }
    Node<V> rising = read(child);
    write(id, node.withChild(lower, rising.child(!lower)));
    write(child, rising.withChild(!lower, id));
    return child;
  }

  /** The tree must have the value. */
  void remove(V value) {
    root = remove(root, value);
  }

  private long remove(long id, V value) {
    Node<V> node = read(id);
    int side = order.compare(value, node.value);
    if (side == 0) {
      cached.remove(id);
      changed.add(id);
      return join(node.left, node.right);
    }
    long child = remove(node.child(side < 0), value);
    if (child != node.child(side < 0)) {
      write(id, node.withChild(side < 0, child));
    }
    return id;
  }

  private long join(long left, long right) {
    if (left == NONE || right == NONE) {
      return left == NONE ? right : left;
    } else if (priority(left) > priority(right)) {
      Node<V> node = read(left);
      write(left, node.withChild(false, join(node.right, right)));
      return left;
    }
    Node<V> node = read(right);
    write(right, node.withChild(true, join(left, node.left)));
    return right;
  }

  /** Hands all changes to the store. */
  Top flush() {
    changed.forEach(id -> store.set(id, cached.get(id)));
    changed.clear();
    cached.clear();
    return new Top(root, lastId);
  }

  private Node<V> read(long id) {
    flushIfFull();
    return cached.computeIfAbsent(id, store::get);
  }

  private void write(long id, Node<V> node) {
    flushIfFull();
    cached.put(id, node);
    changed.add(id);
  }

  private void flushIfFull() {
    if (cached.size() >= CACHED_MAX) {
      flush();
    }
  }

  private static long priority(long id) {
    return new SplittableRandom(id).nextLong();
  }
}
