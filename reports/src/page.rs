//! The frame of the HTML pages: one file each, which loads nothing from elsewhere.

use crate::text::escape_markup;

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
