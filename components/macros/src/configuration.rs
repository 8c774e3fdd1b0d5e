//! `configuration!`: components, and the wires between their ports.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Generics, Ident, Token, Type, Visibility, braced, parse_quote_spanned,
};

use crate::ports::Ports;
use crate::syntax::{Parameters, blame, fields, hidden, model};
use crate::wiring::Wiring;

pub struct Configuration {
    attrs: Vec<Attribute>,
    vis: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub ports: Ports,
    pub parts: Vec<Part>,
    pub wires: Vec<Wire>,
    /// Whether it ends with `.. -> self;`.
    pub sends_rest: bool,
}

pub struct Part {
    attrs: Vec<Attribute>,
    pub name: Ident,
    pub type_: Type,
    /// Whether it serves a port that is listed beside a signature.
    pub is_adapter: bool,
}

/// One end of a wire: a port of a part, or with no part one of the configuration's own.
#[derive(Clone, PartialEq)]
pub struct End {
    pub part: Option<Ident>,
    pub port: Ident,
}

/// `user -> provider`, where `_` leaves an end open on purpose.
#[derive(PartialEq)]
pub struct Wire {
    pub user: Option<End>,
    pub provider: Option<End>,
}

fn parse_end(input: ParseStream) -> syn::Result<Option<End>> {
    if input.parse::<Option<Token![_]>>()?.is_some() {
        return Ok(None);
    }
    let own = input.parse::<Option<Token![self]>>()?.is_some();
    let part = if own { None } else { Some(input.parse()?) };
    input.parse::<Token![.]>()?;
    Ok(Some(End { part, port: input.parse()? }))
}

impl Parse for Configuration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![struct]>()?;
        let (name, generics, ports): (Ident, _, _) =
            (input.parse()?, input.parse()?, input.parse()?);
        if let Ports { owned, .. } = &ports
            && let Some(first) = owned.first()
        {
            return Err(Error::new_spanned(first, "only a `#[component]` can own something"));
        }
        let list;
        braced!(list in input);
        let part = |field: syn::Field| Part {
            attrs: field.attrs,
            name: field.ident.expect("a named field"),
            type_: field.ty,
            is_adapter: false,
        };
        let parts = fields(&list)?.into_iter().map(part).collect();
        let mut configuration =
            Self { attrs, vis, name, generics, ports, parts, wires: Vec::new(), sends_rest: false };
        while !input.is_empty() {
            if input.peek(Token![..]) {
                configuration.parse_rest(input)?;
            } else {
                configuration.parse_wires(input)?;
            }
        }
        configuration.with_adapters()
    }
}

impl Configuration {
    /// `.. -> self;`, which comes last because calls that fan out reach its wires last.
    fn parse_rest(&mut self, input: ParseStream) -> syn::Result<()> {
        let dots = input.parse::<Token![..]>()?;
        self.sends_rest = input.parse::<Token![->]>().is_ok()
            && input.parse::<Token![self]>().is_ok()
            && input.parse::<Token![;]>().is_ok()
            && input.is_empty();
        let rule = "`..` is written `.. -> self;`, after all other wires";
        if self.sends_rest { Ok(()) } else { Err(Error::new_spanned(dots, rule)) }
    }

    /// `users -> providers;` or `users -> providers as Message;`
    fn parse_wires(&mut self, input: ParseStream) -> syn::Result<()> {
        let ends = || Punctuated::<_, Token![,]>::parse_separated_nonempty_with(input, parse_end);
        let (users, arrow, providers) = (ends()?, input.parse::<Token![->]>()?, ends()?);
        let message =
            input.parse::<Option<Token![as]>>()?.map(|_| input.parse::<Type>()).transpose()?;
        if input.parse::<Option<Token![;]>>()?.is_none() {
            return Err(Error::new_spanned(arrow, "expected `;` after this wire"));
        }
        for part in users.iter().chain(&providers).flatten().flat_map(|end| &end.part) {
            if !self.parts.iter().any(|known| known.name == *part) {
                let known: Vec<_> =
                    self.parts.iter().map(|known| format!("`{}`", known.name)).collect();
                let text = format!(
                    "`{}` has no component `{part}`; it has {}",
                    self.name,
                    known.join(", ")
                );
                return Err(Error::new(part.span(), text));
            }
        }
        for mut user in users {
            if let (Some(message), Some(end)) = (&message, &user) {
                user = Some(self.add_messenger(end, message));
            }
            for provider in &providers {
                let wire = Wire { user: user.clone(), provider: provider.clone() };
                if self.wires.contains(&wire) {
                    return Err(Error::new_spanned(arrow, "this wire is there already"));
                }
                self.wires.push(wire);
            }
        }
        Ok(())
    }

    /// Wires `user` to a `Messenger` of its own, and returns that one's port for packets.
    fn add_messenger(&mut self, user: &End, message: &Type) -> End {
        let (model, span) = (model(), user.port.span());
        let owner = user.part.as_ref().map_or("self".into(), Ident::to_string);
        let name = format_ident!("{owner}_{}", user.port, span = span);
        let end = |port| End { part: Some(name.clone()), port: Ident::new(port, span) };
        let (messages, packets) = (end("messages"), end("packets"));
        let type_ = parse_quote_spanned!(span=> #model::Messenger<#message>);
        self.parts.push(Part { attrs: Vec::new(), name, type_, is_adapter: false });
        self.wires.push(Wire { user: Some(user.clone()), provider: Some(messages) });
        packets
    }

    /// Turns each port that is listed beside a signature into a part that serves it: see `Peripheral`.
    fn with_adapters(mut self) -> syn::Result<Self> {
        for port in self.ports.list.iter().filter(|_| self.ports.signature.is_some()) {
            let (name, interface) = (&port.name, &port.interface);
            if port.provided || name.to_string().len() > 16 {
                let rule =
                    "an app's own port is one that it `uses`, with a name of at most 16 bytes";
                return Err(Error::new(name.span(), rule));
            }
            let packed =
                name.to_string().bytes().rfold(0, |rest, byte| rest << 8 | u128::from(byte));
            let adapter = quote!(<#interface as Peripheral>::Adapter<#packed>);
            let type_ = syn::parse2(blame(name.span(), adapter))?;
            self.parts.push(Part {
                attrs: Vec::new(),
                name: name.clone(),
                type_,
                is_adapter: true,
            });
            let end = |part: Option<&Ident>, port| {
                Some(End { part: part.cloned(), port: Ident::new(port, name.span()) })
            };
            let own = Some(End { part: None, port: name.clone() });
            for wire in self.wires.iter_mut().filter(|wire| wire.provider == own) {
                wire.provider = end(Some(name), "port");
            }
            // Either way these come after the wires of the written parts.
            if !self.sends_rest {
                let wire = |port| Wire { user: end(Some(name), port), provider: end(None, port) };
                self.wires.extend(["peripherals", "alarm"].map(wire));
            }
        }
        Ok(self)
    }
}

pub fn expand(configuration: Configuration) -> syn::Result<TokenStream> {
    let model = model();
    let Configuration { attrs, vis, name, parts, .. } = &configuration;
    let parameters = Parameters::of(&configuration.generics)?;
    let Parameters { declared, applied, .. } = &parameters;
    let this = quote!(#name<#applied>);
    let (signature, definition) = configuration.ports.signature_of(name, &this, &parameters);
    let wiring = Wiring { configuration: &configuration, signature: &signature, this: &this };
    let head = quote!(impl<#declared __P: #model::Place<Component = #this>>);

    // The parts' tasks are numbered one part after another.
    let (mut tasks, mut places, mut run_task) = (quote!([u8; 0]), Vec::new(), Vec::new());
    for (number, Part { name: part, type_, .. }) in parts.iter().enumerate() {
        let (place, exits) = (format_ident!("At_{part}"), wiring.exits(part));
        let first_task = quote!(<#tasks as #model::TaskSlots>::COUNT);
        places.push(quote! {
            struct #place<P>(P);
            #head #model::Place for #place<__P> {
                type Root = __P::Root;
                type Component = #type_;
                const FIRST_TASK: usize = __P::FIRST_TASK + #first_task;
                const PLATFORM: #model::Platform<__P::Root> = __P::PLATFORM;
                const WATCH: #model::Watch =
                    __P::WATCH.of_part(<#this as #model::Component>::DESCRIPTION, #number);
                const EXITS: #model::Exits<Self> = #exits;
                #[inline(always)]
                fn get(mote: &#model::MoteAt<__P>) -> &#type_ { &__P::get(mote).#part }
                #[inline(always)]
                fn get_mut(mote: &mut #model::MoteAt<__P>) -> &mut #type_ { &mut __P::get_mut(mote).#part }
            }
        });
        tasks = quote!((#tasks, <#type_ as #model::Component>::Tasks));
        run_task.push(quote! {
            if task < <#tasks as #model::TaskSlots>::COUNT {
                return <#type_ as #model::Component>::run_task::<#place<__P>>(mote, host, task - #first_task);
            }
        });
    }

    let (handlers, layout) = (wiring.handlers(), wiring.definitions(declared, &head));
    let (names, types): (Vec<_>, Vec<_>) =
        parts.iter().map(|part| (&part.name, &part.type_)).unzip();
    let docs = parts.iter().map(|Part { attrs, .. }| {
        let docs = attrs.iter().filter(|mark| mark.path().is_ident("doc"));
        quote!(#(#docs)* #[allow(missing_docs)])
    });
    let checks = wiring.checks();
    let (constant, later) = (checks.definition(), &checks.later);
    let (wires, demands) = (wiring.described_wires(), wiring.demands());
    // A generic configuration is checked once its parameters are known, as part of a whole mote.
    let kinds =
        quote!(const _: () = #model::kinds_differ(<#name as #model::Component>::DESCRIPTION););
    let kinds = declared.is_empty().then(|| blame(name.span(), kinds));
    let plumbing = hidden(quote! {
        #definition
        #constant
        #layout
        #(#places)*
        #kinds
        pub struct Handlers<C, P>(C, P);
        #head #model::Constant for Handlers<#this, __P> {
            type Type = #model::Tables<#signature, #model::Incoming, __P::Root>;
            const VALUE: Self::Type = #handlers;
        }
        impl<#declared> #model::Component for #this {
            type Signature = #signature;
            type Tasks = #tasks;
            type Handlers<__P: #model::Place<Component = Self>> = Handlers<Self, __P>;
            const DESCRIPTION: &'static #model::Description = {
                #later
                &#model::Description {
                    name: stringify!(#name),
                    type_id: ::core::any::TypeId::of::<Self>(),
                    ports: &[],
                    owns: &[],
                    parts: &[#((stringify!(#names), <#types as #model::Component>::DESCRIPTION)),*],
                    wires: #wires,
                    parameters: &[],
                    demands: #demands,
                }
            };
            #[allow(unused_variables)]
            #[inline(always)]
            fn run_task<__P: #model::Place<Component = Self>>(
                mote: &mut #model::MoteAt<__P>,
                host: &mut #model::HostAt<__P>,
                task: usize,
            ) { #(#run_task)* }
        }
    });
    // A parameter may appear only in the signature.
    let parameter_types = &parameters.types;
    let marker = quote!(__types: ::core::marker::PhantomData<fn(#parameter_types)>);
    let marker = (!parameter_types.is_empty()).then_some(marker);
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
        #vis struct #name<#declared> { #(#docs pub #names: #types,)* #marker }
        #plumbing
    })
}
