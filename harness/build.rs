fn main() {
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=harness/clients");
    println!("cargo::rerun-if-changed=harness/profiles");

    // Windows gives the main thread 1 MiB of stack, and the walks over deep values count on 8.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
}
