//! Turns a configuration's wires into the tables that calls go through, and into checks.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, Type};

use crate::checks::{Checks, checked};
use crate::configuration::{Configuration, End, Part};
use crate::rest;
use crate::syntax::{blame, key, model, type_name};

/// Where a function takes an optional part, none means the configuration's own ports.
pub struct Wiring<'a> {
    pub configuration: &'a Configuration,
    pub signature: &'a TokenStream,
    /// The configuration's type, with its parameters.
    pub this: &'a TokenStream,
}

impl Wiring<'_> {
    fn type_of(&self, part: &Ident) -> &Type {
        let mut parts = self.configuration.parts.iter();
        &parts.find(|known| known.name == *part).expect("checked when parsed").type_
    }

    fn signature_of(&self, part: Option<&Ident>) -> TokenStream {
        let (model, type_) = (model(), part.map(|part| self.type_of(part)));
        type_.map_or(
            self.signature.clone(),
            |type_| quote!(<#type_ as #model::Component>::Signature),
        )
    }

    fn description_of(&self, part: &Ident) -> TokenStream {
        let (model, type_) = (model(), self.type_of(part));
        quote!(<#type_ as #model::Component>::DESCRIPTION)
    }

    fn ports_of(&self, part: Option<&Ident>) -> TokenStream {
        let (model, signature) = (model(), self.signature_of(part));
        quote!(<#signature as #model::Signature>::PORTS)
    }

    /// The ports of a part that some wire names.
    fn ends(&self, part: Option<&Ident>) -> Vec<&End> {
        let mut ends: Vec<&End> = Vec::new();
        for end in
            self.configuration.wires.iter().flat_map(|wire| [&wire.user, &wire.provider]).flatten()
        {
            if end.part.as_ref() == part && !ends.contains(&end) {
                ends.push(end);
            }
        }
        ends
    }

    /// The wires that join an end to another, each as its user and its provider.
    fn wires_at<'a>(&'a self, end: &'a End) -> impl Iterator<Item = [&'a End; 2]> {
        let wires = self.configuration.wires.iter();
        let wires = wires.filter_map(|wire| Some([wire.user.as_ref()?, wire.provider.as_ref()?]));
        wires.filter(move |wire| wire.contains(&end))
    }

    fn others<'a>(&'a self, end: &'a End) -> impl Iterator<Item = &'a End> {
        self.wires_at(end).map(move |[user, provider]| if user == end { provider } else { user })
    }

    fn layout(&self) -> TokenStream {
        let (model, this) = (model(), self.this);
        quote!(<__Layout<#this> as #model::Constant>::VALUE)
    }

    /// The model's `Owner`.
    fn owner(&self, part: Option<&Part>) -> TokenStream {
        let (model, name) = (model(), part.map(|part| &part.name));
        let (ports, is_adapter) = (self.ports_of(name), part.is_some_and(|part| part.is_adapter));
        let keys = self.ends(name).into_iter().map(|end| key(&end.port));
        let identity = match name.map(|name| (name.to_string(), self.description_of(name))) {
            Some((name, it)) => {
                quote!(name: #name, type_name: #it.name, component: ::core::option::Option::Some(#it))
            }
            None => {
                let name = self.configuration.name.to_string();
                quote!(name: "self", type_name: #name, component: ::core::option::Option::None)
            }
        };
        quote!(#model::Owner { #identity, is_adapter: #is_adapter, ports: #ports, named: &[#(#keys),*] })
    }

    /// The constants to which checks and tables refer. `head` begins an `impl` for any place.
    pub fn definitions(&self, declared: &TokenStream, head: &TokenStream) -> TokenStream {
        let (model, Self { this, signature, .. }) = (model(), self);
        let Configuration { parts, sends_rest, .. } = self.configuration;
        let owners = parts.iter().map(Some).chain([None]).map(|part| self.owner(part));
        let rest = sends_rest.then(|| {
            let (layout, written) = (self.layout(), self.written_handlers());
            quote! {
                pub struct __SentPorts<C, const PART: usize>(C);
                impl<#declared const __PART: usize> #model::Constant for __SentPorts<#this, __PART> {
                    type Type = ::core::option::Option<#model::PortSet>;
                    const VALUE: Self::Type = ::core::option::Option::Some(#layout.sent(__PART));
                }
                pub struct __Written<C, P>(C, P);
                #head #model::Constant for __Written<#this, __P> {
                    type Type = #model::Tables<#signature, #model::Incoming, __P::Root>;
                    const VALUE: Self::Type = #written;
                }
            }
        });
        quote! {
            pub struct __Layout<C>(C);
            impl<#declared> #model::Constant for __Layout<#this> {
                type Type = #model::Layout;
                const VALUE: Self::Type = #model::Layout { owners: &[#(#owners),*], sends_rest: #sends_rest };
            }
            #rest
        }
    }

    /// The names come first, because a misspelt port also leaves the right one unwired.
    pub fn checks(&self) -> Checks {
        let Configuration { name, generics, ports, parts, .. } = self.configuration;
        let mut checks = Checks::new(generics);
        for part in parts.iter().map(|part| Some(&part.name)).chain([None]) {
            let owner = part.map(|part| self.type_of(part)).or(ports.signature.as_ref());
            let (all, owner) = (self.ports_of(part), owner.map_or(name.to_string(), type_name));
            for End { port, .. } in self.ends(part) {
                let (text, key) = (port.to_string(), key(port));
                checks.add(port.span(), quote!(has_port(#all, #owner, #text, #key)));
            }
        }
        let layout = self.layout();
        for (number, owner) in parts.iter().map(|part| &part.name).chain([name]).enumerate() {
            checks.add(owner.span(), quote!(is_wired(&#layout, #number)));
        }
        for part in parts.iter().map(|part| &part.name) {
            let (description, ends) = (self.description_of(part), self.ends(Some(part)));
            for end in ends.into_iter().filter(|end| self.others(end).next().is_none()) {
                let key = key(&end.port);
                checks.add(end.port.span(), quote!(may_stay_open(#description, #key)));
            }
        }
        checks
    }

    /// A list of the description. `Layout`'s `method` adds what `.. -> self;` stands for, in `groups` of a board's ports.
    fn list(&self, written: &[TokenStream], method: TokenStream, groups: usize) -> TokenStream {
        let (model, layout, count) = (model(), self.layout(), written.len());
        if !self.configuration.sends_rest {
            return quote!(&[#(#written),*]);
        }
        let room = quote!({ #count + #groups * #model::BOARD_INTERFACES });
        quote!(#model::List::as_slice(const { &#layout.#method::<#room>(&[#(#written),*]) }))
    }

    pub fn described_wires(&self) -> TokenStream {
        let (model, Configuration { wires, parts, .. }) = (model(), self.configuration);
        let written = wires.iter().filter_map(|wire| {
            let [user, provider] =
                [wire.user.as_ref()?, wire.provider.as_ref()?].map(|End { part, port }| {
                    let part = part.as_ref().map_or("self".to_string(), Ident::to_string);
                    quote!((#part, stringify!(#port)))
                });
            Some(quote!(#model::WireDescription { user: #user, provider: #provider }))
        });
        self.list(&written.collect::<Vec<_>>(), quote!(wires), parts.len())
    }

    pub fn demands(&self) -> TokenStream {
        let written: Vec<_> = self.ends(None).into_iter().map(|end| self.demand(end)).collect();
        self.list(&written, quote!(demands), 1)
    }

    /// What the parts behind one of the configuration's own ports ask of its wiring.
    fn demand(&self, own: &End) -> TokenStream {
        let inner = self.others(own).filter_map(|end| {
            let (description, key) = (self.description_of(end.part.as_ref()?), key(&end.port));
            let is_only_wire = self.others(end).count() == 1;
            Some(quote!((#description, #key, #is_only_wire)))
        });
        let passes = self.others(own).any(|end| end.part.is_none());
        let passed = if passes { self.ports_of(None) } else { quote!(&[]) };
        let (model, name, key) = (model(), own.port.to_string(), key(&own.port));
        quote!(#model::Demand::through(#name, #key, &[#(#inner),*], #passed))
    }

    /// The side of an end as seen from inside the configuration.
    fn side(&self, End { part, port }: &End) -> TokenStream {
        let (model, signature, key) =
            (model(), checked(&self.signature_of(part.as_ref())), key(port));
        let side = quote!(<#signature as #model::HasPort<#key>>::Side);
        if part.is_some() { side } else { quote!(<#side as #model::Side>::Opposite) }
    }

    /// The constant table that takes calls to an end.
    fn target(&self, End { part, port }: &End) -> TokenStream {
        let (model, signature, key) =
            (model(), checked(&self.signature_of(part.as_ref())), key(port));
        match part.as_ref().map(|part| format_ident!("At_{part}")) {
            Some(place) => quote!(#model::Entrance<#signature, #key, #place<__P>>),
            None => quote!(#model::Exit<#signature, #key, __P>),
        }
    }

    /// The ports of a part that `.. -> self;` wires.
    fn sent_ports(&self, part: &Ident) -> TokenStream {
        let number = self.configuration.parts.iter().position(|known| known.name == *part);
        let this = self.this;
        quote!(__SentPorts<#this, #number>)
    }

    /// The tables of all calls that `part` makes.
    pub fn exits(&self, part: &Ident) -> TokenStream {
        let (model, signature) = (model(), checked(&self.signature_of(Some(part))));
        let rest = if self.configuration.sends_rest {
            let (own, ports) = (checked(self.signature), self.sent_ports(part));
            let exits = quote!(#model::Outgoing, __P::Root, #model::ExitsOf<__P>, #model::AllPorts);
            quote!(Sent<__P, <#own as #model::Signature>::Gathered<#exits>, #ports>)
        } else {
            quote!(Unwired<__P>)
        };
        let rest = quote!(<<#signature as #model::Signature>::#rest as #model::Constant>::VALUE);
        self.tables(Some(part), quote!(Outgoing), rest)
    }

    /// The tables of the calls that come from outside.
    pub fn handlers(&self) -> TokenStream {
        if !self.configuration.sends_rest {
            return self.written_handlers();
        }
        let (model, this, own) = (model(), self.this, checked(self.signature));
        let gathered = self.configuration.parts.iter().map(|Part { name, type_, .. }| {
            let (signature, ports) = (checked(&self.signature_of(Some(name))), self.sent_ports(name));
            let place = format_ident!("At_{name}");
            let handlers = quote!(<#type_ as #model::Component>::Handlers<#place<__P>>);
            quote!(<#signature as #model::Signature>::Gathered<#model::Incoming, __P::Root, #handlers, #ports>)
        });
        let parts = rest::all_of(&gathered.collect::<Vec<_>>());
        let joined =
            quote!(<#own as #model::Signature>::Joined<__P::Root, __Written<#this, __P>, #parts>);
        quote!(<#joined as #model::Constant>::VALUE)
    }

    fn written_handlers(&self) -> TokenStream {
        let model = model();
        self.tables(None, quote!(Incoming), quote!(#model::Blank::BLANK))
    }

    /// A table for each port that a wire names, and for the others that of `rest`.
    fn tables(
        &self,
        part: Option<&Ident>,
        direction: TokenStream,
        rest: TokenStream,
    ) -> TokenStream {
        let (model, signature) = (model(), checked(&self.signature_of(part)));
        let entries = self.ends(part).into_iter().map(|end| self.entry(end));
        quote!(#model::Tables::<#signature, #model::#direction, __P::Root> { #(#entries,)* ..#rest })
    }

    /// The table of the calls that leave `end`, which reach every end wired to it.
    fn entry(&self, end: &End) -> TokenStream {
        let (model, port, side) = (model(), &end.port, self.side(end));
        let table = quote!(#model::PortTable<#side, #model::Outgoing, __P::Root>);
        let targets = self.wires_at(end).map(|[user, provider]| {
            let target = self.target(if user == end { provider } else { user });
            // A target that fails to resolve keeps the compiler from adding its own, obscure error.
            let (user_side, provider_side) = (self.side(user), self.side(provider));
            let wire = quote!(<#user_side as #model::WiresTo<#provider_side>>::Checked<#target>);
            blame(user.port.span(), wire)
        });
        let span = port.span();
        let both = |first, second| {
            let both = blame(span, quote!(<#table as #model::FanOut>::Both));
            quote_spanned!(span=> #both<#first, #second>)
        };
        match targets.reduce(both) {
            Some(target) => quote_spanned!(span=> #port: <#target as #model::Constant>::VALUE),
            None => quote!(#port: #model::Blank::BLANK),
        }
    }
}
