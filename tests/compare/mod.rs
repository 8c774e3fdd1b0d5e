//! `compare`, `merge` and the pages, through the command line.

mod answers;
mod apps;
mod comparisons;
mod folders;
mod pages;
mod plans;
mod recovery;
mod rules;
mod sweeps;

use std::fs;
use std::process::Output;

use crate::common::desk::{Desk, Row};
use crate::common::{PROGRAM, assert_says, browser, in_checkout};

fn printed(status: i32, output: Output) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} of {row:?}"))
}

fn column(desk: &Desk, name: &str) -> Vec<String> {
    desk.rows("results/runs.csv").iter().map(|row| row[name].clone()).collect()
}

/// The first line that has `part`.
#[track_caller]
fn line_of<'a>(text: &'a str, part: &str) -> &'a str {
    assert_says(text, part);
    text.lines().find(|line| line.contains(part)).unwrap()
}
