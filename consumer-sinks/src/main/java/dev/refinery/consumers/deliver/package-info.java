/** Brings a consumer's databases and exports up to its Iceberg tables, and checks them. */
@NullMarked
package dev.refinery.consumers.deliver;

import org.jspecify.annotations.NullMarked;
