//! Lists of ports, and the signature that such a list defines.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, ItemStruct, Token, Type, parenthesized, token};

use crate::parameter::Parameter;
use crate::rest;
use crate::syntax::{self, Parameters, hidden, key, model};

mod keyword {
    syn::custom_keyword!(is);
}

pub struct Port {
    pub name: Ident,
    pub interface: Type,
    pub provided: bool,
}

/// `is Signature, provides(name: Interface, ..), uses(..)`, every part optional.
pub struct Ports {
    pub signature: Option<Type>,
    pub list: Vec<Port>,
    /// Only a `#[component]` has any.
    pub parameters: Vec<Parameter>,
    /// The same holds for these, each a `Resource`.
    pub owned: Vec<Expr>,
    /// Only `Board` and the firmware have any: the ports that make up the model's `Platform`.
    platform: Vec<Ident>,
}

impl Parse for Ports {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let signature = input.parse::<Option<keyword::is>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        let (mut list, mut parameters) = (Vec::<Port>::new(), Vec::new());
        let mut owned = Vec::new();
        let mut platform = Vec::new();
        while input.peek(Ident) && input.peek2(token::Paren) {
            let role: Ident = input.parse()?;
            let fields;
            parenthesized!(fields in input);
            if role == "parameters" {
                parameters.extend(fields.parse_terminated(Parameter::parse, Token![,])?);
            } else if role == "owns" {
                owned.extend(fields.parse_terminated(Expr::parse, Token![,])?);
            } else if role == "platform" {
                platform.extend(fields.parse_terminated(Ident::parse, Token![,])?);
            } else if role != "uses" && role != "provides" {
                let text = "expected `uses`, `provides`, `parameters` or `owns`";
                return Err(Error::new(role.span(), text));
            }
            for field in syntax::fields(&fields)? {
                let name = field.ident.expect("a named field");
                if list.iter().any(|port| port.name == name) {
                    return Err(Error::new(name.span(), format!("two ports are named `{name}`")));
                }
                let provided = role == "provides";
                list.push(Port { name, interface: field.ty, provided });
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(Self { signature, list, parameters, owned, platform })
    }
}

impl Port {
    /// `Board`'s port of the same interface: see the model's `Find`.
    pub fn on_board(&self) -> TokenStream {
        let (model, interface) = (model(), &self.interface);
        quote!(#model::Find::<#interface>::ON_BOARD)
    }

    /// `Provides<Interface>` or `Uses<Interface>`.
    pub fn side(&self) -> TokenStream {
        let (model, interface) = (model(), &self.interface);
        if self.provided {
            quote!(#model::Provides<#interface>)
        } else {
            quote!(#model::Uses<#interface>)
        }
    }
}

impl Ports {
    /// The signature of `owner` and the items that define it: the one it names, or else its own.
    pub fn signature_of(
        &self,
        owner: &Ident,
        this: &TokenStream,
        parameters: &Parameters,
    ) -> (TokenStream, TokenStream) {
        match &self.signature {
            Some(signature) => (quote!(#signature), TokenStream::new()),
            None => (this.clone(), define(owner, this, parameters, self)),
        }
    }
}

pub fn expand_signature(ports: Ports, item: ItemStruct) -> syn::Result<TokenStream> {
    let ItemStruct { attrs, vis, ident: name, .. } = &item;
    let parameters = Parameters::of(&item.generics)?;
    let Parameters { declared, applied, types } = &parameters;
    let plumbing = hidden(define(name, &quote!(#name<#applied>), &parameters, &ports));
    let listing = ports.list.iter().map(|Port { name, interface, provided, .. }| {
        let role = if *provided { "provides" } else { "uses" };
        format!("- {role} `{name}: {}`", syntax::type_name(interface))
    });
    Ok(quote! {
        #(#attrs)* #[doc = ""] #(#[doc = #listing])*
        #vis struct #name<#declared>(::core::marker::PhantomData<fn(#types)>);
        #plumbing
    })
}

/// Implements `Signature` for `this`: a struct with a table per port, and the ways into it.
fn define(
    owner: &Ident,
    this: &TokenStream,
    parameters: &Parameters,
    Ports { list: ports, platform, .. }: &Ports,
) -> TokenStream {
    let model = model();
    let Parameters { declared, applied, types } = parameters;
    let (tables, entry) = (format_ident!("{owner}Ports"), format_ident!("{owner}Entry"));
    let names: Vec<_> = ports.iter().map(|port| &port.name).collect();
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let sides: Vec<_> = ports.iter().map(Port::side).collect();
    let placed = quote!(__D: #model::Direction, __R: #model::Root);
    let all = quote!(#tables<#applied __D, __R>);
    let each_port = names.iter().zip(&keys).zip(&sides).map(|((name, key), side)| {
        quote! {
            #[diagnostic::do_not_recommend]
            impl<#declared> #model::HasPort<#key> for #this {
                type Side = #side;
                type Select<#placed, __K: #model::Constant<Type = #all>> = Select<Self, __K, #key>;
            }
            impl<#declared #placed, __K: #model::Constant<Type = #all>> #model::Constant
                for Select<#this, __K, #key>
            {
                type Type = #model::PortTable<#side, __D, __R>;
                const VALUE: Self::Type = __K::VALUE.#name;
            }
            impl<#declared __R: #model::Root, __K> #entry<'_, #applied __R, __K>
            where __K: #model::Constant<Type = #tables<#applied #model::Incoming, __R>> {
                #[allow(dead_code)]
                #[inline(always)]
                pub fn #name(&mut self)
                    -> #model::Caller<'_, #side, #model::Incoming, __R, Select<#this, __K, #key>>
                {
                    <#model::PortTable<#side, #model::Incoming, __R> as #model::Table<__R>>::caller(self.0, self.1)
                }
            }
        }
    });
    let is_board = owner == "Board" && !platform.is_empty();
    let board = is_board.then(|| rest::board_ports(this, ports));
    let (rest_types, rest_items) = rest::of_signature(this, parameters, ports);
    let on_board = ports.iter().map(Port::on_board);
    let platform = (!platform.is_empty()).then(|| {
        quote! {
            const PLATFORM: #model::Platform<__R> =
                #model::Platform { #(#platform: <Self as #model::Hosted<__R>>::TABLES.#platform),* };
        }
    });
    let texts = names.iter().map(ToString::to_string);
    quote! {
        #[allow(dead_code)]
        pub struct #tables<#declared #placed> {
            #(pub #names: #model::PortTable<#sides, __D, __R>,)*
            pub __types: ::core::marker::PhantomData<fn(#types __D, __R)>,
        }
        impl<#declared #placed> Clone for #all { fn clone(&self) -> Self { *self } }
        impl<#declared #placed> Copy for #all {}
        impl<#declared #placed> #model::Blank for #all {
            const BLANK: Self =
                Self { #(#names: #model::Blank::BLANK,)* __types: ::core::marker::PhantomData };
        }
        #[allow(dead_code)]
        pub struct Select<S, K, const PORT: u64>(S, K);
        #[allow(dead_code)]
        pub struct __Unwired<S, P>(S, P);
        impl<#declared __P: #model::Place> #model::Constant for __Unwired<#this, __P> {
            type Type = #tables<#applied #model::Outgoing, __P::Root>;
            const VALUE: Self::Type = #tables {
                #(#names: <<<#sides as #model::Side>::Outgoing as #model::Half>::Unwired<__P> as #model::Constant>::VALUE,)*
                __types: ::core::marker::PhantomData,
            };
        }
        #[allow(dead_code)]
        pub struct #entry<'a, #declared __R: #model::Root, __K>(
            &'a mut __R::Mote,
            &'a mut __R::Host,
            ::core::marker::PhantomData<fn(#types __K)>,
        );
        impl<#declared> #model::Signature for #this {
            const PORTS: &'static [#model::Socket] = &[#(#model::Socket::of::<#sides>(#texts, #keys, #on_board.key())),*];
            #rest_types
            type Tables<#placed> = #all;
            type Unwired<__P: #model::Place> = __Unwired<Self, __P>;
            type Entry<'a, __R: #model::Root, __K> = #entry<'a, #applied __R, __K>
                where __R::Mote: 'a, __R::Host: 'a;
            #[inline(always)]
            fn entry<'a, __R: #model::Root, __K>(mote: &'a mut __R::Mote, host: &'a mut __R::Host)
                -> Self::Entry<'a, __R, __K>
            {
                #entry(mote, host, ::core::marker::PhantomData)
            }
        }
        impl<#declared __R: #model::Root> #model::Hosted<__R> for #this
        where #(<#sides as #model::Side>::Outgoing: #model::ServedBy<__R>,)* {
            const TABLES: Self::Tables<#model::Outgoing, __R> = #tables {
                #(#names: <<#sides as #model::Side>::Outgoing as #model::ServedBy<__R>>::TABLE,)*
                __types: ::core::marker::PhantomData,
            };
            #platform
        }
        #(#each_port)*
        #rest_items
        #board
    }
}
