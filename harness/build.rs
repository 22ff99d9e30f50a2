use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const BEST_COMPRESSION: u8 = 9;
/// Keeps one copy of functions that are the same, which makes the binary smaller.
const FOLD_FUNCTIONS: &str = "-Wl,--icf=all";

fn main() -> io::Result<()> {
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=harness/clients");
    println!("cargo::rerun-if-changed=harness/profiles");

    // Windows gives the main thread 1 MiB of stack, and the walks over deep values count on 8.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    if env::var("PROFILE").is_ok_and(|profile| profile == "release")
        && linker_takes(FOLD_FUNCTIONS, &out).unwrap_or(false)
    {
        println!("cargo::rustc-link-arg-bins={FOLD_FUNCTIONS}");
    }

    let packed = out.join("cases");
    if packed.exists() {
        fs::remove_dir_all(&packed)?;
    }
    pack(Path::new("cases"), &packed)
}

/// Whether an empty program links with this argument, under the settings of this build.
fn linker_takes(argument: &str, out: &Path) -> io::Result<bool> {
    let source = out.join("empty.rs");
    fs::write(&source, "fn main() {}")?;
    let setting = |name| env::var(name).unwrap_or_default();
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let linker = env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}"));
    let linked = Command::new(setting("RUSTC"))
        .args(["--target", &setting("TARGET")])
        .args(flags.split('\x1f').filter(|flag| !flag.is_empty()))
        .args(linker)
        .arg(format!("-Clink-arg={argument}"))
        .arg("--out-dir")
        .args([out, &source])
        .output()?;
    Ok(linked.status.success())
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
