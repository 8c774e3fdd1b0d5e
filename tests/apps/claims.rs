//! The manual's table of `Claims`.

use motenet::{Claims, Shape};

#[test]
fn the_manual_has_every_field() {
    let table = include_str!("../../docs/library.md").split_once("### Claims").unwrap().1;
    let names: String = table.lines().filter_map(|row| row.split('|').nth(1)).collect();
    let claims = format!("{:#?}", Claims::on(Shape::Graph));
    let fields: Vec<_> = claims.lines().filter_map(|line| line.trim().split_once(':')).collect();
    assert!(fields.len() > 20);
    for (field, _) in fields {
        assert!(names.contains(&format!("`{field}`")), "docs/library.md lacks `{field}`");
    }
}
