fn main() -> std::process::ExitCode {
    motenet::cli::main(&motenet::Catalogue::builtin())
}
