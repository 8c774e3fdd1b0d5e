//! One configuration as a graph, whose edges run from users to providers.

use motenet_components::model::{Description, PortDescription, WireDescription};

use crate::text::joined;

/// The name of a configuration in its own wires.
const OWN: &str = "self";

#[derive(Debug, PartialEq)]
pub(super) struct Diagram {
    pub(crate) title: &'static str,
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<(usize, usize)>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Node {
    pub(crate) role: Role,
    pub(crate) name: &'static str,
    /// Its component or interface.
    pub(crate) type_name: String,
    /// The part that provides it, if it is a port.
    owner: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Module,
    Configuration,
    /// A port that a part provides. All the wires to it meet here.
    Provided,
    /// One of the configuration's own ports.
    Outer,
}

impl Diagram {
    pub(crate) fn of(component: &Description) -> Self {
        let mut diagram = Self { title: component.name, nodes: Vec::new(), edges: Vec::new() };
        for &(name, part) in component.parts {
            diagram.part(name, part);
        }
        for wire in component.wires {
            let Some(interface) = interface(component, wire) else { continue };
            let index = |name| component.parts.iter().position(|(other, _)| *other == name);
            let user = index(wire.user.0).unwrap_or_else(|| diagram.port(wire.user, &interface));
            let provider = index(wire.provider.0);
            match (wire.user.0, provider) {
                (OWN, Some(provider)) => diagram.join(user, provider),
                _ => {
                    let port = diagram.port(wire.provider, &interface);
                    diagram.join(user, port);
                    provider.into_iter().for_each(|provider| diagram.join(port, provider));
                }
            }
        }
        // An app can be a single module.
        if component.parts.is_empty() {
            let module = diagram.part("app", component);
            for described in component.ports {
                let port = diagram.port((OWN, described.name), &spelled(described));
                diagram.join(module, port);
            }
        }
        diagram
    }

    fn part(&mut self, name: &'static str, part: &Description) -> usize {
        let role = if part.parts.is_empty() { Role::Module } else { Role::Configuration };
        self.node(Node { role, name, type_name: part.name.into(), owner: OWN })
    }

    fn port(&mut self, (owner, name): (&'static str, &'static str), interface: &str) -> usize {
        let role = if owner == OWN { Role::Outer } else { Role::Provided };
        self.node(Node { role, name, type_name: interface.into(), owner })
    }

    fn node(&mut self, node: Node) -> usize {
        self.nodes.iter().position(|other| *other == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    fn join(&mut self, user: usize, provider: usize) {
        if !self.edges.contains(&(user, provider)) {
            self.edges.push((user, provider));
        }
    }
}

/// What a wire carries; none if it is idle, for lack of a module behind one of its ends.
fn interface(configuration: &Description, wire: &WireDescription) -> Option<String> {
    let mut found = String::new();
    for (part, port) in [wire.user, wire.provider] {
        if let Some((_, part)) = configuration.parts.iter().find(|(name, _)| *name == part) {
            found = found.max(interface_at(part, port)?);
        }
    }
    Some(found)
}

fn interface_at(component: &Description, port: &str) -> Option<String> {
    let is_there = |wire: &&WireDescription| [wire.user, wire.provider].contains(&(OWN, port));
    let inner = component.wires.iter().filter(is_there).find_map(|wire| interface(component, wire));
    inner.or_else(|| component.ports.iter().find(|own| own.name == port).map(spelled))
}

/// As in `SendMessage<Count>`.
fn spelled(port: &PortDescription) -> String {
    let names = port.messages.iter().filter_map(|message| message.name.rsplit("::").next());
    match joined(names, ", ").as_str() {
        "" => port.interface.into(),
        messages => format!("{}<{messages}>", port.interface),
    }
}
