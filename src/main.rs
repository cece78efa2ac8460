fn main() -> std::process::ExitCode {
    git_discuss::cli::main()
}
