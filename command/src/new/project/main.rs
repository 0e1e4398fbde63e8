wholeapi::include_api!();

fn main() -> std::process::ExitCode {
    wholeapi::run(&API)
}
