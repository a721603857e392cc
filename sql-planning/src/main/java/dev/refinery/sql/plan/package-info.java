/** What planning gives: tables, versions, rules and references as values. */
@NullMarked
package dev.refinery.sql.plan;

import org.jspecify.annotations.NullMarked;
