package dev.refinery.runtime.follow;

import dev.refinery.lake.TableName;
import dev.refinery.lake.read.FileChange;
import java.io.Serializable;

/** A file to read. Changes with the same route go to one subtask, which reads them in order. */
record RoutedChange(TableName table, int route, FileChange change) implements Serializable {}
