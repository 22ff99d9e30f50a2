fn main() {
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=harness/clients");
    println!("cargo::rerun-if-changed=harness/profiles");
}
