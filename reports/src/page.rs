//! The frame of the HTML pages: one file each, which loads nothing from elsewhere.

use crate::chart::Sheet;
use crate::table::Table;
use crate::text::{escape_markup, joined};

/// The parts share one scope, in this order.
const SCRIPT: &str = concat!(
    include_str!("../web/report/tables.js"),
    include_str!("../web/report/saving.js"),
    include_str!("../web/report.js"),
);

/// A page of findings, charts and tables, which can be sorted and saved.
pub(crate) fn report(title: &str, body: &str) -> String {
    page(title, include_str!("../web/page.css"), body, SCRIPT)
}

/// A whole page. `body` is markup, in which users' text is already escaped.
pub(crate) fn page(title: &str, style: &str, body: &str, script: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="motenet {release}">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}
<script type="module">
{script}</script>
</body>
</html>
"#,
        release = env!("CARGO_PKG_VERSION"),
        title = escape_markup(title),
    )
}

/// Nothing, if there is no text.
pub(crate) fn element(tag: &str, class: &str, text: &str) -> String {
    match (text, class) {
        ("", _) => String::new(),
        (_, "") => format!("<{tag}>{}</{tag}>\n", escape_markup(text)),
        _ => format!("<{tag} class=\"{class}\">{}</{tag}>\n", escape_markup(text)),
    }
}

pub(crate) fn preformatted(text: &str) -> String {
    format!("<pre>{}</pre>\n", joined(text.lines().map(escape_markup), "\n"))
}

pub(crate) fn table(table: &Table, file: &str) -> String {
    let caption = element("h3", "", &table.title) + &element("p", "note", &table.caption);
    let (names, table) = (table.names, table.html());
    format!(
        "<div class=\"table\" data-name=\"{file}\" data-names=\"{names}\">\n{caption}<div class=\"scroll\" tabindex=\"0\">\n{table}</div>\n</div>\n"
    )
}

/// Its panels, which flow to fit the screen, and the whole chart as its file has it, for saving.
pub(crate) fn figure(name: &str, sheet: &Sheet, whole: &str) -> String {
    format!(
        "<figure data-name=\"{}\" class=\"panels-{}\">\n<figcaption>{}{}</figcaption>\n<div class=\"panels\">\n{}</div>\n<template>{whole}</template>\n</figure>\n",
        escape_markup(name),
        sheet.panels.len().min(3),
        element("strong", "", &sheet.title),
        element("span", "note", &sheet.note),
        joined(sheet.panels.iter().map(|panel| panel.svg()), ""),
    )
}
