//! `#[interface]`. Each half, commands or events, becomes a table of function pointers. Wiring
//! fills the tables in constants, so every call is a direct one.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Error, Ident, ItemTrait, Pat, ReturnType, Token, TraitItem, TraitItemFn, Type,
    TypeParamBound,
};

use crate::syntax::{Parameters, argument_names, arguments, hidden, key, model};

/// What the model knows of one of the library's own interfaces.
pub enum Role {
    Plain,
    /// `platform = NAME`: without a wire, its commands go to that field of the model's `Platform`.
    Platform(Ident),
    /// `election`: observers watch it.
    Election,
}

impl Parse for Role {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        match input.parse::<Option<Ident>>()? {
            None => Ok(Self::Plain),
            Some(word) if word == "election" => Ok(Self::Election),
            Some(word) if word == "platform" => {
                input.parse::<Token![=]>().and_then(|_| input.parse()).map(Self::Platform)
            }
            Some(word) => Err(Error::new(word.span(), "expected a plain `#[interface]`")),
        }
    }
}

/// The functions that travel one way.
struct Half<'a> {
    interface: &'a ItemTrait,
    parameters: &'a Parameters,
    role: &'a Role,
    /// `command` or `event`.
    word: &'static str,
    marker: Ident,
    table: Ident,
    /// The trait by which plain Rust handles these functions.
    handler: Ident,
    functions: Vec<&'a TraitItemFn>,
}

pub fn expand(role: Role, interface: ItemTrait) -> syn::Result<TokenStream> {
    let model = model();
    let ItemTrait { attrs, vis, ident: name, .. } = &interface;
    let parameters = Parameters::of(&interface.generics)?;
    let Parameters { declared, applied, types } = &parameters;
    let half = |word, plural, handler| Half {
        interface: &interface,
        parameters: &parameters,
        role: &role,
        word,
        marker: format_ident!("{name}{plural}"),
        table: format_ident!("{name}{plural}Table"),
        handler: format_ident!("{name}{handler}"),
        functions: Vec::new(),
    };
    let mut halves = [half("command", "Commands", "Provider"), half("event", "Events", "User")];
    for item in &interface.items {
        let TraitItem::Fn(function) = item else {
            return Err(Error::new_spanned(item, "an interface holds only commands and events"));
        };
        if let Some(receiver) = function.sig.receiver() {
            return Err(Error::new_spanned(receiver, "an interface's functions take no `self`"));
        }
        let marked = |word| function.attrs.iter().any(|mark| mark.path().is_ident(word));
        let half = halves.iter_mut().find(|half| marked(half.word)).ok_or_else(|| {
            Error::new_spanned(&function.sig.ident, "mark this `#[command]` or `#[event]`")
        })?;
        half.functions.push(function);
    }

    let messages =
        interface.generics.type_params().filter(|type_| type_.bounds.iter().any(is_message));
    let messages: Vec<_> = messages.map(|type_| &type_.ident).collect();
    let [commands, events] = halves.each_ref().map(|half| &half.marker);
    let (tables, name_key) = (halves.iter().map(Half::table), key(name));
    let plumbing = hidden(quote! {
        #(#tables)*
        impl<#declared> #model::Interface for #name<#applied> {
            type Commands = #commands<#applied>;
            type Events = #events<#applied>;
            const NAME: &'static str = stringify!(#name);
            const KEY: u64 = #name_key;
            const HAVE_KINDS: bool = true #(&& <#messages as #model::Message>::HAS_KIND)*;
            const MESSAGES: &'static [#model::MessageType] =
                &[#(#model::MessageType::of::<#messages>()),*];
        }
    });
    let used = || halves.iter().filter(|half| !half.functions.is_empty());
    let links =
        used().map(|half| format!("\nIts {}s are those of [`{}`].", half.word, half.handler));
    let handlers = used().map(Half::handler_trait);
    Ok(quote! {
        #(#attrs)* #(#[doc = #links])*
        #vis struct #name<#declared>(::core::marker::PhantomData<fn(#types)>);
        #(#handlers)*
        #plumbing
    })
}

fn is_message(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if bound.path.is_ident("Message"))
}

fn docs(function: &TraitItemFn) -> impl Iterator<Item = &Attribute> {
    function.attrs.iter().filter(|mark| mark.path().is_ident("doc"))
}

fn returns_value(function: &TraitItemFn) -> bool {
    function.sig.output != ReturnType::Default
}

impl Half<'_> {
    fn handler_trait(&self) -> TokenStream {
        let (vis, handler, declared) =
            (&self.interface.vis, &self.handler, &self.parameters.declared);
        let doc = format!(
            "The {}s of [`{}`], for plain Rust to handle.",
            self.word, self.interface.ident
        );
        let methods = self.functions.iter().map(|function| {
            let docs = docs(function);
            let syn::Signature { fn_token, ident, inputs, output, .. } = &function.sig;
            let body = function.default.as_ref().map_or(quote!(;), |body| quote!(#body));
            quote!(#(#docs)* #[allow(unused_variables)] #fn_token #ident(&mut self, #inputs) #output #body)
        });
        quote!(#[doc = #doc] #[allow(dead_code)] #vis trait #handler<#declared> { #(#methods)* })
    }

    fn table(&self) -> TokenStream {
        let model = model();
        let Self { marker, table, .. } = self;
        let Parameters { declared, applied, types } = self.parameters;
        let caller = format_ident!("{marker}Caller");
        let (mut fields, mut calls, mut blanks) = (Vec::new(), Vec::new(), Vec::new());
        for function in &self.functions {
            let syn::Signature { ident: name, inputs, output, .. } = &function.sig;
            // An editor shows these names and docs at each call.
            let names = arguments(&function.sig).zip(argument_names(&function.sig));
            let names: Vec<_> = names
                .map(|(argument, fresh)| match &*argument.pat {
                    Pat::Ident(own) => own.ident.clone(),
                    _ => fresh,
                })
                .collect();
            let docs = docs(function);
            let types: Vec<_> = arguments(&function.sig).map(|argument| &argument.ty).collect();
            fields.push(quote!(pub #name: fn(&mut __R::Mote, &mut __R::Host #(, #types)*) #output));
            calls.push(quote! {
                #(#docs)*
                #[inline(always)]
                pub fn #name(self #(, #names: #types)*) #output {
                    (const { __K::VALUE.#name })(self.0, self.1 #(, #names)*)
                }
            });
            let body = match &function.default {
                Some(body) => quote!(#body),
                None if returns_value(function) => {
                    quote!({ unreachable!("the port is not wired") })
                }
                None => quote!({}),
            };
            blanks.push(quote!(#name: |_, _, #inputs| #body));
        }
        let mut required = self.functions.iter().filter(|function| function.default.is_none());
        let need = match required.clone().next() {
            None => quote!(Nothing),
            Some(_) if required.any(|function| returns_value(function)) => quote!(Answer),
            Some(_) => quote!(Listener),
        };
        let this = quote!(#table<#applied __R>);
        let head = quote!(impl<#declared __R: #model::Root>);
        let (served, fan_out) = (self.served(), self.fan_out());
        let ((unwired, to_platform), watched) = (self.unwired(), self.watched());
        let (word, interface) = (self.word, self.interface.ident.to_string());
        let listed = self.functions.iter().map(|TraitItemFn { sig, default, .. }| {
            let (name, key, count) = (sig.ident.to_string(), key(&sig.ident), sig.inputs.len());
            let is_required = default.is_none();
            quote!(#model::Function { name: #name, key: #key, arguments: #count, is_required: #is_required })
        });
        quote! {
            pub struct #marker<#declared>(::core::marker::PhantomData<fn(#types)>);
            impl<#declared> #model::Half for #marker<#applied> {
                type Table<__R: #model::Root> = #this;
                type Unwired<__P: #model::Place> = #unwired;
                type Watched<__P: #model::Place, __K: #model::Constant<Type = #table<#applied __P::Root>>> = #watched;
                const INTERFACE: &'static str = #interface;
                const WORD: &'static str = #word;
                const FUNCTIONS: &'static [#model::Function] = &[#(#listed),*];
                const NEED: #model::Need = #model::Need::#need;
            }
            #[allow(dead_code)]
            pub struct #table<#declared __R: #model::Root> {
                #(#fields,)*
                pub __wired: bool,
                pub __types: ::core::marker::PhantomData<fn(#types __R)>,
            }
            #head Clone for #this { fn clone(&self) -> Self { *self } }
            #head Copy for #this {}
            #[allow(unused_variables)]
            #head #model::Blank for #this {
                const BLANK: Self =
                    Self { #(#blanks,)* __wired: false, __types: ::core::marker::PhantomData };
            }
            #[allow(dead_code)]
            pub struct #caller<'a, #declared __R: #model::Root, __K>(
                &'a mut __R::Mote,
                &'a mut __R::Host,
                ::core::marker::PhantomData<fn(#types __K)>,
            );
            #[allow(dead_code)]
            impl<#declared __R: #model::Root, __K: #model::Constant<Type = #this>>
                #caller<'_, #applied __R, __K> { #(#calls)* }
            #head #model::Table<__R> for #this {
                type Caller<'a, __K: #model::Constant<Type = Self>> = #caller<'a, #applied __R, __K>
                    where __R::Mote: 'a, __R::Host: 'a;
                #[inline(always)]
                fn caller<'a, __K: #model::Constant<Type = Self>>(
                    mote: &'a mut __R::Mote,
                    host: &'a mut __R::Host,
                ) -> Self::Caller<'a, __K> {
                    #caller(mote, host, ::core::marker::PhantomData)
                }
            }
            #served #fan_out #to_platform
        }
    }

    /// The constant table of a port that has no wire, and its definition.
    fn unwired(&self) -> (TokenStream, TokenStream) {
        let (model, table, applied) = (model(), &self.table, &self.parameters.applied);
        let (Role::Platform(field), "command") = (self.role, self.word) else {
            return (quote!(#model::BlankOf<#table<#applied __P::Root>>), quote!());
        };
        // It does not count as wired, so a component's own `#[default]` functions come first.
        let definition = quote! {
            pub struct ToPlatform<P>(P);
            impl<__P: #model::Place> #model::Constant for ToPlatform<__P> {
                type Type = #table<__P::Root>;
                const VALUE: Self::Type = #table { __wired: false, ..__P::PLATFORM.#field };
            }
        };
        (quote!(ToPlatform<__P>), definition)
    }

    fn watched(&self) -> TokenStream {
        let model = model();
        match (self.role, self.word) {
            (Role::Election, "command") => quote!(#model::WatchedCommands<__P, __K>),
            (Role::Election, _) => quote!(#model::WatchedEvents<__P, __K>),
            _ => quote!(__K),
        }
    }

    /// A wired table of functions that only pass each call on, and the definitions of those.
    ///
    /// Unlike closures they are inlined before anything is optimized, which shortens builds.
    fn forwarders(
        &self,
        prefix: &str,
        generics: TokenStream,
        bounds: &TokenStream,
        body: impl Fn(&syn::Signature, &[Ident]) -> TokenStream,
    ) -> (TokenStream, TokenStream) {
        let (model, table) = (model(), &self.table);
        let Parameters { declared, applied, .. } = self.parameters;
        let (mut entries, mut definitions) = (Vec::new(), Vec::new());
        for TraitItemFn { sig, .. } in &self.functions {
            let (name, output, names) = (&sig.ident, &sig.output, argument_names(sig));
            let (forwarder, body) = (format_ident!("{prefix}_{name}"), body(sig, &names));
            let types = arguments(sig).map(|argument| &argument.ty);
            entries.push(quote!(#name: #table::<#applied __R>::#forwarder::<#generics>));
            definitions.push(quote! {
                #[allow(clippy::too_many_arguments, unused_variables)]
                #[inline(always)]
                fn #forwarder<#generics>(mote: &mut __R::Mote, host: &mut __R::Host #(, #names: #types)*)
                    #output where #bounds { #body }
            });
        }
        (
            quote!(#table { #(#entries,)* __wired: true, __types: ::core::marker::PhantomData }),
            quote!(impl<#declared __R: #model::Root> #table<#applied __R> { #(#definitions)* }),
        )
    }

    /// The table that leads to a host with the handler trait.
    fn served(&self) -> TokenStream {
        let model = model();
        let Self { marker, handler, .. } = self;
        let Parameters { declared, applied, .. } = self.parameters;
        let bound = (!self.functions.is_empty()).then(|| quote!(__R::Host: #handler<#applied>));
        let bound = bound.unwrap_or_default();
        let (literal, forwarders) = self.forwarders("serve", quote!(), &bound, |sig, names| {
            let name = &sig.ident;
            quote!(#handler::#name(host #(, #names)*))
        });
        quote! {
            #forwarders
            impl<#declared __R: #model::Root> #model::ServedBy<__R> for #marker<#applied> where #bound {
                const TABLE: Self::Table<__R> = #literal;
            }
        }
    }

    /// The table that calls two others and combines their results.
    fn fan_out(&self) -> TokenStream {
        let model = model();
        let Parameters { declared, applied, .. } = self.parameters;
        let (table, both) = (&self.table, format_ident!("{}Both", self.marker));
        let this = quote!(#table<#applied __R>);
        // `for<'x>` defers the check, so that an interface need not combine unless it fans out.
        let bounds = self.functions.iter().filter_map(|function| match &function.sig.output {
            ReturnType::Type(_, result) => Some(quote!(for<'x> #result: #model::Combine,)),
            ReturnType::Default => None,
        });
        let bounds: TokenStream = bounds.collect();
        let targets =
            quote!(__A: #model::Constant<Type = #this>, __B: #model::Constant<Type = #this>);
        let all_bounds = quote!(#bounds #targets);
        let (literal, forwarders) =
            self.forwarders("both", quote!(__A, __B), &all_bounds, |sig, names| {
                let name = &sig.ident;
                let copies =
                    names.iter().zip(arguments(sig)).map(|(name, argument)| match *argument.ty {
                        Type::Reference(_) => quote!(#name),
                        _ => quote!(Clone::clone(&#name)),
                    });
                quote!(#model::Combine::combine(
                    (const { __A::VALUE.#name })(mote, host #(, #copies)*),
                    (const { __B::VALUE.#name })(mote, host #(, #names)*),
                ))
            });
        quote! {
            #forwarders
            pub struct #both<A, B>(A, B);
            impl<#declared __R: #model::Root, #targets> #model::Constant for #both<__A, __B>
            where #bounds {
                type Type = #this;
                const VALUE: #this = #literal;
            }
            impl<#declared __R: #model::Root> #model::FanOut for #this where #bounds {
                type Both<#targets> = #both<__A, __B>;
            }
        }
    }
}
