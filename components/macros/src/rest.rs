//! The tables behind `.. -> self;`. The model's `layout.rs` chooses the ports, and its `platform.rs` says how they meet.

use proc_macro2::TokenStream;
use quote::quote;

use crate::ports::Port;
use crate::syntax::{Parameters, key, model};

/// A signature's `Gathered`, `Sent` and `Joined`, and the items that define them.
pub fn of_signature(
    this: &TokenStream,
    Parameters { declared, .. }: &Parameters,
    ports: &[Port],
) -> (TokenStream, TokenStream) {
    let model = model();
    let used = || ports.iter().filter(|port| !port.provided);
    let names: Vec<_> = used().map(|port| &port.name).collect();
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let on_board: Vec<_> = used().map(Port::on_board).collect();
    let set = quote!(__S: #model::Constant<Type = ::core::option::Option<#model::PortSet>>);
    let gathered = quote! {
        __D: #model::Direction, __R: #model::Root,
        __K: #model::Constant<Type = #model::Tables<#this, __D, __R>>, #set
    };
    let sent = quote! {
        __P: #model::Place, __B: #model::Constant<Type = #model::BoardTables<#model::Outgoing, __P::Root>>, #set
    };
    let joined = quote! {
        __R: #model::Root, __K: #model::Constant<Type = #model::Tables<#this, #model::Incoming, __R>>,
        __B: #model::Constant<Type = #model::BoardTables<#model::Incoming, __R>>
    };
    let types = quote! {
        type Gathered<#gathered> = __Gathered<Self, __D, __R, __K, __S>;
        type Sent<#sent> = __Sent<Self, __P, __B, __S>;
        type Joined<#joined> = __Joined<Self, __R, __K, __B>;
    };
    let items = quote! {
        #[allow(unused_imports)]
        use #model::Elsewhere as _;
        #[allow(dead_code)]
        pub struct __Gathered<T, D, R, K, S>(T, D, R, K, S);
        #[allow(unused_mut)]
        impl<#declared #gathered> #model::Constant for __Gathered<#this, __D, __R, __K, __S> {
            type Type = #model::BoardTables<__D, __R>;
            const VALUE: Self::Type = {
                let mut __all: Self::Type = #model::Blank::BLANK;
                #(if #model::holds(&__S::VALUE, #keys) { #on_board.put::<__D, __R>(&mut __all, __K::VALUE.#names) })*
                __all
            };
        }
        #[allow(dead_code)]
        pub struct __Sent<T, P, B, S>(T, P, B, S);
        #[allow(unused_mut)]
        impl<#declared #sent> #model::Constant for __Sent<#this, __P, __B, __S> {
            type Type = #model::Tables<#this, #model::Outgoing, __P::Root>;
            const VALUE: Self::Type = {
                let mut __all = <__Unwired<#this, __P> as #model::Constant>::VALUE;
                #(if #model::holds(&__S::VALUE, #keys) { #on_board.get::<__P::Root>(&__B::VALUE, &mut __all.#names) })*
                __all
            };
        }
        #[allow(dead_code)]
        pub struct __Joined<T, R, K, B>(T, R, K, B);
        #[allow(unused_mut)]
        impl<#declared #joined> #model::Constant for __Joined<#this, __R, __K, __B> {
            type Type = #model::Tables<#this, #model::Incoming, __R>;
            const VALUE: Self::Type = {
                let mut __all = __K::VALUE;
                #(#on_board.join::<__R, Select<#this, __K, #keys>, __B>(&mut __all.#names);)*
                __all
            };
        }
    };
    (types, items)
}

/// Makes the ports of `Board` known by their interfaces.
pub fn board_ports(board: &TokenStream, ports: &[Port]) -> TokenStream {
    let model = model();
    let one = |port: &Port| {
        let (Port { name, interface, .. }, side, key) = (port, port.side(), key(&port.name));
        let events = quote!(#model::PortTable<#side, #model::Incoming, R>);
        quote! {
            impl #model::Find<#interface> {
                pub const ON_BOARD: #model::OnBoard<#key> = #model::OnBoard;
            }
            impl #model::OnBoard<#key> {
                pub const fn key(self) -> Option<u64> { Some(#key) }
                pub const fn put<D: #model::Direction, R: #model::Root>(
                    self,
                    all: &mut #model::BoardTables<D, R>,
                    table: #model::PortTable<#side, D, R>,
                ) { all.#name = table }
                pub const fn get<R: #model::Root>(
                    self,
                    all: &#model::BoardTables<#model::Outgoing, R>,
                    table: &mut #model::PortTable<#side, #model::Outgoing, R>,
                ) { *table = all.#name }
                pub const fn join<
                    R: #model::Root,
                    K: #model::Constant<Type = #events>,
                    B: #model::Constant<Type = #model::BoardTables<#model::Incoming, R>>,
                >(self, table: &mut #events) {
                    match (table.__wired, B::VALUE.#name.__wired) {
                        (_, false) => {}
                        (false, true) => *table = B::VALUE.#name,
                        (true, true) => *table =
                            <<#events as #model::FanOut>::Both<K, Select<#board, B, #key>> as #model::Constant>::VALUE,
                    }
                }
            }
        }
    };
    ports.iter().map(one).collect()
}

/// Joins the parts' tables in their order. The halves keep the compiler's recursion shallow.
pub fn all_of(parts: &[TokenStream]) -> TokenStream {
    let model = model();
    match parts {
        [] => quote!(#model::BlankOf<#model::BoardTables<#model::Incoming, __P::Root>>),
        [only] => only.clone(),
        _ => {
            let (first, second) = parts.split_at(parts.len() / 2);
            let (first, second) = (all_of(first), all_of(second));
            quote!(#model::BothOnBoard<__P::Root, #first, #second>)
        }
    }
}
