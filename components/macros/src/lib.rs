//! The macros of motenet's component model. Use them through the prelude, which also brings the
//! names that their expansions refer to. `docs/components.md` is their manual.

#![deny(missing_docs)]

mod body;
mod checks;
mod component;
mod configuration;
mod interface;
mod message;
mod parameter;
mod ports;
mod rest;
mod state;
mod syntax;
mod wiring;

use proc_macro::TokenStream;
use syn::parse::Parse;

/// Expands an item that declares a type.
fn declare<T: Parse>(
    item: TokenStream,
    expand: impl FnOnce(T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expansion = syn::parse(item.clone()).and_then(expand);
    expansion.unwrap_or_else(|error| checks::failed_type(error, item.into())).into()
}

/// Derives what a component's state needs: `Clone`, `Default`, `Eq`, `Hash` and `Debug`.
#[proc_macro_attribute]
pub fn state(_: TokenStream, item: TokenStream) -> TokenStream {
    declare(item, state::expand)
}

/// Turns a trait of `#[command]` and `#[event]` functions into a two-way interface.
///
/// A function with a body is optional for whoever handles it. For an interface `Timer`, the traits
/// `TimerProvider` and `TimerUser` let plain Rust, such as a board or a fake, stand at either end.
#[proc_macro_attribute]
pub fn interface(role: TokenStream, item: TokenStream) -> TokenStream {
    declare(item, |item| interface::expand(syn::parse(role)?, item))
}

/// Names a set of ports, so that components with those ports can stand in for each other.
#[proc_macro_attribute]
pub fn signature(ports: TokenStream, item: TokenStream) -> TokenStream {
    declare(item, |item| ports::expand_signature(syn::parse(ports)?, item))
}

/// Makes a component of a state's `impl` block: `#[component(provides(..), uses(..))]`.
///
/// Its functions are marked `#[command(port)]`, `#[event(port)]`, `#[default(port)]` or `#[task]`,
/// or are plain helpers. `parameters(period: Millis = 1000)` declares a value that `self.period()` reads.
#[proc_macro_attribute]
pub fn component(ports: TokenStream, item: TokenStream) -> TokenStream {
    let body::Block { heading, items } = syn::parse_macro_input!(item);
    let expansion = syn::parse(ports).and_then(|ports| component::expand(ports, &heading, items?));
    expansion.unwrap_or_else(|error| checks::failed_component(error, &heading)).into()
}

/// Makes a component of other components and the wires between them, each `user -> provider;`.
///
/// `app.port -> self.packets as Reading;` wires a port of `Messaging<Reading>` through a `Messenger` of its own.
/// A last line `.. -> self;` wires the parts' remaining platform ports to the configuration's own.
#[proc_macro]
pub fn configuration(input: TokenStream) -> TokenStream {
    declare(input, configuration::expand)
}

/// Gives a struct or enum its encoding on air. With `kind = N` it is a message; without, it can
/// be a field of one. After the kind, `attributes = Attributes::AWAKE` says how its packets are sent.
#[proc_macro_attribute]
pub fn message(arguments: TokenStream, item: TokenStream) -> TokenStream {
    declare(item, |item| message::expand(syn::parse(arguments)?, item))
}
