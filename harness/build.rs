use std::path::Path;
use std::{env, fs, io};

const BEST_COMPRESSION: u8 = 9;

fn main() -> io::Result<()> {
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=harness/clients");
    println!("cargo::rerun-if-changed=harness/profiles");

    // Windows gives the main thread 1 MiB of stack, and the walks over deep values count on 8.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }

    let packed = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("cases");
    if packed.exists() {
        fs::remove_dir_all(&packed)?;
    }
    pack(Path::new("cases"), &packed)
}

/// Copies a folder with each file deflated, which makes the binary smaller.
fn pack(folder: &Path, packed: &Path) -> io::Result<()> {
    fs::create_dir_all(packed)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let copy = packed.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            pack(&entry.path(), &copy)?;
        } else {
            let text = fs::read(entry.path())?;
            fs::write(
                copy,
                miniz_oxide::deflate::compress_to_vec(&text, BEST_COMPRESSION),
            )?;
        }
    }
    Ok(())
}
