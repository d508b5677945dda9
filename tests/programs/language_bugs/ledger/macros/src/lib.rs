#[proc_macro]
pub fn sector_bytes(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    "512".parse().unwrap()
}
