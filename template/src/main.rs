fn main() -> std::process::ExitCode {
    let mut catalogue = motenet::Catalogue::builtin();
    catalogue.add_app::<CRATE_NAME::app::AppC>("APP_NAME", "shares its readings");
    motenet::cli::main(&catalogue)
}
