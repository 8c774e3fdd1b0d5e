//! The diagrams for Graphviz, each as a cluster.

use super::diagram::{Diagram, Node, Role};

/// Names are Rust's identifiers, so nothing in them needs escaping within quotes.
pub(super) fn write(diagrams: &[Diagram]) -> String {
    let mut text = String::from(
        "digraph wiring {\n  rankdir=LR\n  fontname=Helvetica\n  node [fontname=Helvetica]\n",
    );
    for (number, Diagram { title, nodes, edges }) in diagrams.iter().enumerate() {
        text += &format!("  subgraph cluster_{number} {{\n    label=\"{title}\"\n");
        for (index, Node { role, name, type_name, .. }) in nodes.iter().enumerate() {
            let look = match role {
                Role::Module => "shape=box",
                Role::Configuration => "shape=box, peripheries=2",
                Role::Provided => "shape=plain",
                Role::Outer => "style=filled",
            };
            text += &format!("    n{number}_{index} [label=\"{name}: {type_name}\", {look}]\n");
        }
        for &(user, provider) in edges {
            let look =
                if nodes[provider].role == Role::Provided { " [arrowhead=none]" } else { "" };
            text += &format!("    n{number}_{user} -> n{number}_{provider}{look}\n");
        }
        text += "  }\n";
    }
    text + "}\n"
}
