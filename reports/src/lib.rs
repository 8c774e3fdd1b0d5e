//! Sweeps over many runs, and their statistics, tables, charts and pages.
