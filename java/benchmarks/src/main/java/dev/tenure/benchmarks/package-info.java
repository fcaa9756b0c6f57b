/**
 * Times Tenure beside its peers, and prints the tables.
 *
 * <p>Most rows are <em>twins</em>: a line of Java beside a line of Python, in {@code catalogue} or
 * {@code programs}. A <em>workload</em> takes more to write, and also has the JVM's libraries as
 * peers, a ceiling and targets.
 *
 * <p>To time another shape or dtype, add a line to {@code Workloads}. To time another computation,
 * also add an {@code Operation}, with its case in each {@code Contender} and its entries in {@code
 * measure.py}, or in {@code programs.py} if it is more than an expression.
 */
@NullMarked
package dev.tenure.benchmarks;

import org.jspecify.annotations.NullMarked;
