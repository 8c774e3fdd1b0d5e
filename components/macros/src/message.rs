//! `#[message]`: fields in order, after a byte that names the variant of an enum.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Expr, Fields, Token, Type, TypeArray};

use crate::checks::Checks;
use crate::state::{fields, float_in};
use crate::syntax::model;

mod keyword {
    syn::custom_keyword!(kind);
    syn::custom_keyword!(attributes);
}

/// `kind = N`, which `, attributes = A` may follow, or nothing.
#[derive(Default)]
pub struct Arguments {
    kind: Option<Expr>,
    attributes: Option<Expr>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut arguments = Self::default();
        if !input.is_empty() {
            input.parse::<keyword::kind>()?;
            input.parse::<Token![=]>()?;
            arguments.kind = Some(input.parse()?);
        }
        if input.parse::<Option<Token![,]>>()?.is_some() {
            input.parse::<keyword::attributes>()?;
            input.parse::<Token![=]>()?;
            arguments.attributes = Some(input.parse()?);
        }
        Ok(arguments)
    }
}

pub fn expand(arguments: Arguments, mut item: DeriveInput) -> syn::Result<TokenStream> {
    let Arguments { kind, attributes } = arguments;
    if let Some((_, error)) =
        fields(&mut item).find_map(|field| float_in(&mut field.ty, "a message"))
    {
        return Err(error);
    }
    let (model, name) = (model(), &item.ident);
    let shapes: Vec<(TokenStream, &Fields)> = match &item.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) if (1..=256).contains(&data.variants.len()) => {
            let path = |variant| quote!(Self::#variant);
            data.variants.iter().map(|variant| (path(&variant.ident), &variant.fields)).collect()
        }
        _ => {
            return Err(Error::new(
                name.span(),
                "expected a struct, or an enum of 1 to 256 variants",
            ));
        }
    };
    let tagged = matches!(item.data, Data::Enum(_));
    let build = |(path, fields): &(TokenStream, &Fields), value: &dyn Fn(&Type) -> TokenStream| {
        let (members, values) = (fields.members(), fields.iter().map(|field| value(&field.ty)));
        quote!(#path { #(#members: #values),* })
    };
    // Every use of a field's encoding has the same form, so a type that has none is reported once.
    let encoding = |type_: &Type| quote!(<#type_ as #model::Encode>);
    let (mut sizes, mut encoders, mut decoders) = (Vec::new(), Vec::new(), Vec::new());
    for (tag, shape @ (path, fields)) in (0..=u8::MAX).zip(&shapes) {
        let (members, types) = (fields.members(), fields.iter().map(|field| encoding(&field.ty)));
        let types: Vec<_> = types.collect();
        let names: Vec<_> = (0..fields.len()).map(|index| format_ident!("field{index}")).collect();
        let write_tag = tagged.then(|| quote!(packet.push(&#tag);));
        sizes.push(quote!(#tagged as usize #(+ #types::SIZE)*));
        encoders.push(
            quote!(#path { #(#members: #names),* } => { #write_tag #(#types::encode(#names, packet);)* }),
        );
        let decoded = build(shape, &|type_| {
            encoding(type_).into_iter().chain(quote!(::decode(bytes)?)).collect()
        });
        decoders.push(quote!(#tag => Some(#decoded)));
    }
    let read_tag =
        if tagged { quote!(<u8 as #model::Encode>::decode(bytes)?) } else { quote!(0u8) };
    let default = build(&shapes[0], &|type_| match type_ {
        // Rust has no default for a long array, and it is the message's size that should be reported.
        Type::Array(TypeArray { len, .. }) => quote!([Default::default(); #len]),
        _ => quote!(Default::default()),
    });
    let (declared, applied, bounds) = item.generics.split_for_impl();
    let text = name.to_string();
    let (number, checks) = match &kind {
        Some(kind) => {
            let (number, package) =
                (quote!((#kind) as u64), quote!(::core::option_env!("CARGO_PKG_NAME")));
            let mut checks = Checks::new(&item.generics);
            checks.add(kind.span(), quote!(is_free(#number, #package)));
            checks.add(name.span(), quote!(fits(#text, <#name #applied as #model::Encode>::SIZE)));
            (quote!(const KIND: u8 = #number as u8;), checks.now)
        }
        // It may be meant as a field only, so this fails only where the type is used as a message.
        None => {
            let missing =
                quote!(const KIND: u8 = u8::MAX; const HAS_KIND: bool = #model::no_kind(#text););
            (missing, TokenStream::new())
        }
    };
    let attributes = attributes.map(|value| quote!(const ATTRIBUTES: #model::Attributes = #value;));
    let message = quote! {
        #[allow(unused_parens, clippy::unnecessary_cast)]
        const _: () = {
            impl #declared #model::Message for #name #applied #bounds {
                #number
                #attributes
                const NAME: &'static str = concat!(module_path!(), "::", #text);
            }
            #checks
        };
    };
    Ok(quote! {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #item
        impl #declared Default for #name #applied #bounds {
            fn default() -> Self { #default }
        }
        #[allow(unused_variables, unreachable_patterns)]
        impl #declared #model::Encode for #name #applied #bounds {
            const SIZE: usize = #model::largest(&[#(#sizes),*]);
            #[inline(always)]
            fn encode(&self, packet: &mut #model::Packet) {
                match self { #(#encoders)* }
            }
            #[inline(always)]
            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                match #read_tag { #(#decoders,)* _ => None }
            }
        }
        #message
    })
}
