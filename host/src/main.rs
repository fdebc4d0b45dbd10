fn main() -> std::process::ExitCode {
    tabcouncil::cli::main(tabcouncil::mcp::serve)
}
