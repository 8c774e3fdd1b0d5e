//! Lets a component's functions read as plain methods of its state.
//!
//! They really are methods of a context that reaches the whole mote, since a call through a port
//! may come back into the same component.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Ident, Item, Path, Receiver, UnOp, parse_quote};

use crate::ports::Port;

pub struct Rewriter<'a> {
    pub state: &'a Path,
    pub ports: &'a [Port],
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        match expression {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) && is_self(&unary.expr) => {
                *expression = parse_quote!(*#unary);
            }
            Expr::MethodCall(call) if self.borrows_self(&call.receiver) => {
                if let Some(rewritten) = arguments_first(call) {
                    *expression = rewritten;
                }
            }
            _ => {}
        }
    }

    fn visit_path_mut(&mut self, path: &mut Path) {
        visit_mut::visit_path_mut(self, path);
        if path.segments.first().is_some_and(|first| first.ident == "Self") {
            let rest = path.segments.iter().skip(1).cloned();
            path.segments = self.state.segments.iter().cloned().chain(rest).collect();
        }
    }

    fn visit_receiver_mut(&mut self, _: &mut Receiver) {}

    /// A nested item has its own `self` and `Self`.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

impl Rewriter<'_> {
    /// Whether `receiver` is `self`, a part of it or one of its ports.
    fn borrows_self(&self, receiver: &Expr) -> bool {
        match receiver {
            Expr::Field(field) => self.borrows_self(&field.base),
            Expr::Index(index) => self.borrows_self(&index.expr),
            Expr::MethodCall(call) => {
                is_self(&call.receiver) && self.ports.iter().any(|port| port.name == call.method)
            }
            _ => is_self(receiver),
        }
    }
}

fn is_self(expression: &Expr) -> bool {
    matches!(expression, Expr::Path(path) if path.path.is_ident("self"))
}

fn mentions_self(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_self(group.stream()),
        TokenTree::Ident(name) => name == "self",
        _ => false,
    })
}

/// Evaluates the arguments before the receiver, or `self.ring().send(self.best)` would not borrow.
fn arguments_first(call: &mut ExprMethodCall) -> Option<Expr> {
    let computed = |argument: &Expr| !matches!(argument, Expr::Path(_) | Expr::Closure(_));
    if !call
        .args
        .iter()
        .any(|argument| computed(argument) && mentions_self(argument.to_token_stream()))
    {
        return None;
    }
    let hoist = |(index, argument): (usize, &mut Expr)| {
        let name = format_ident!("__argument{index}");
        let value = std::mem::replace(argument, parse_quote!(#name));
        (name, value)
    };
    let arguments = call.args.iter_mut().filter(|argument| computed(argument));
    let (names, values): (Vec<Ident>, Vec<Expr>) = arguments.enumerate().map(hoist).unzip();
    Some(parse_quote!((match (#(#values,)*) { (#(#names,)*) => #call })))
}
