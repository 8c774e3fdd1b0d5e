//! Lets a component's functions read as plain methods of its state.
//!
//! They really are methods of a context that reaches the whole mote, since a call through a port
//! may come back into the same component.

use proc_macro2::{Group, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ExprMethodCall, Ident, ImplItem, ImplItemFn, Item, ItemImpl, Path};
use syn::{Receiver, Signature, Stmt, UnOp, Visibility, parse_quote};

use crate::ports::Port;
use crate::syntax::mentions;

/// An `impl` block, whose heading is known even if its items have a mistake.
pub struct Block {
    pub heading: ItemImpl,
    pub items: syn::Result<Vec<ImplItem>>,
}

impl Parse for Block {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut tokens = Vec::new();
        while !input.is_empty() {
            tokens.push(input.parse()?);
        }
        let Some(TokenTree::Group(items)) = tokens.pop() else {
            return Err(input.error("expected an `impl` block"));
        };
        let heading = syn::parse2(quote!(#(#tokens)* {}))?;
        let all = |input: ParseStream| {
            std::iter::from_fn(|| (!input.is_empty()).then(|| item(input))).collect()
        };
        Ok(Self { heading, items: all.parse2(items.stream()) })
    }
}

/// A body with a slip of syntax is passed on as it is. The compiler reports that itself, and better.
fn item(input: ParseStream) -> syn::Result<ImplItem> {
    let head = |input: ParseStream| -> syn::Result<(_, Visibility, Signature, Group)> {
        Ok((input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?, input.parse()?))
    };
    if head(&input.fork()).is_err() {
        return input.parse();
    }
    let (attrs, vis, sig, body) = head(input)?;
    let block = syn::parse2(body.to_token_stream()).unwrap_or_else(|_| syn::Block {
        brace_token: syn::token::Brace(body.delim_span()),
        stmts: vec![Stmt::Expr(Expr::Verbatim(body.stream()), None)],
    });
    Ok(ImplItem::Fn(ImplItemFn { attrs, vis, modifiers: Default::default(), sig, block }))
}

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

/// Evaluates the arguments before the receiver, or `self.ring().send(self.best)` would not borrow.
fn arguments_first(call: &mut ExprMethodCall) -> Option<Expr> {
    let computed = |argument: &Expr| !matches!(argument, Expr::Path(_) | Expr::Closure(_));
    if !call.args.iter().any(|argument| {
        computed(argument) && mentions(argument.to_token_stream(), &|name| name == "self")
    }) {
        return None;
    }
    let hoist = |(index, argument): (usize, &mut Expr)| {
        let name = format_ident!("__argument{index}", span = argument.span());
        let value = std::mem::replace(argument, parse_quote!(#name));
        (name, value)
    };
    let arguments = call.args.iter_mut().filter(|argument| computed(argument));
    let (names, values): (Vec<Ident>, Vec<Expr>) = arguments.enumerate().map(hoist).unzip();
    Some(parse_quote!((match (#(#values,)*) { (#(#names,)*) => #call })))
}
